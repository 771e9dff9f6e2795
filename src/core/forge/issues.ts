import {
  connect,
  projectAt,
  requireForgeOn,
  requireRemotes,
  type HostItem,
  type HostLink,
  type Inbox,
} from "../hosts";
import {
  changeTask,
  describeTask,
  findTask,
  insertTask,
  type Task,
  type TaskFields,
} from "../model";
import type { Repository } from "../repository";
import { invalid, refused, shorten, t, TEXT_LIMITS, type Controls } from "../shared";
import type { TaskRecord, Transaction } from "../store";
import { visibleLine, visibleText } from "./visible-text";

/** What a task keeps back from agents until the user has read it. */
export type HeldIssue = Omit<HostItem, "kind">;

const NUMBER = /^#?([1-9]\d{0,8})$/;
const ADDRESS = /^(https?:\/\/\S+?)(?:\/-)?\/(?:issues|work_items)\/([1-9]\d{0,8})(?:[/?#]\S*)?$/;

/** Whether what was typed for a name is `#123` or an issue's address. */
export function isReference(_: Repository, text: string): boolean {
  return /^#\d+$/.test(text.trim()) || ADDRESS.test(text.trim());
}

/** Reads `12`, `#12` or an issue's address. The result is for the user's eyes only. */
export async function lookUp(
  repo: Repository,
  text: string,
  controls: Controls = {},
): Promise<HostItem> {
  const [, address, inAddress] = ADDRESS.exec(text.trim()) ?? [];
  const number = Number(inAddress ?? NUMBER.exec(text.trim())?.[1]);
  if (!number) {
    throw invalid(
      "invalid_issue",
      t('"{0}" is not the number or the address of an issue.', shorten(text, 200)),
    );
  }
  requireForgeOn(repo);
  const place = address ? projectAt(address) : (await requireRemotes(repo)).home;
  if (!place) {
    throw refused(
      "no_host",
      t("{0} is on no host that gh or glab is logged in to.", shorten(text, 200)),
    );
  }
  controls.onProgress?.(t("Asking {0}…", place.host));
  const item = await connect(repo, place, controls).item(number);
  if (!item)
    throw invalid(
      "unknown_issue",
      t("{0} has no issue {1} that you may see.", place.project, number),
    );
  return { ...item, ...fitted(item) };
}

/** The result is for the user's eyes only. */
export async function inbox(repo: Repository, controls: Controls = {}): Promise<Inbox> {
  const { issues, reviews } = await connect(
    repo,
    (await requireRemotes(repo)).home,
    controls,
  ).inbox();
  const shown = (link: HostLink): HostLink => ({ ...link, title: visibleLine(link.title) });
  return { issues: issues.map(shown), reviews: reviews.map(shown) };
}

export interface IssueTaskOptions extends Partial<TaskFields> {
  /** The user has been shown the issue's title and text, and lets agents read them. */
  agreed?: boolean;
}

/** An issue that has an unfinished task keeps that one. A subject or description is the user's own. */
export async function addIssueTask(
  repo: Repository,
  item: HostItem,
  { agreed, ...fields }: IssueTaskOptions = {},
): Promise<Task> {
  const { number, url } = item;
  if (item.kind !== "issue") {
    throw invalid("invalid_issue", t("#{0} is a pull request, not an issue.", number), {
      hint: `wtask create --pr ${number}`,
    });
  }
  return repo.store.transact((tx) => {
    const known = tx.ledger.tasks.find(
      ({ issue, status }) => issue?.url === url && status !== "completed",
    );
    if (known && !hasAll(known, fields)) {
      throw refused(
        "issue_taken",
        t("Issue {0} has task #{1} already. Change that one instead.", number, known.id),
        {
          details: { task_id: known.id },
        },
      );
    }
    const task =
      known ?? insertTask(tx, { ...fields, subject: fields.subject ?? standInSubject(number) });
    if (!task.issue || task.issue.held) {
      task.issue = { number, url, held: fitted(item) };
      if (agreed) letThrough(tx, task);
    }
    return describeTask(tx.ledger, task);
  });
}

/** Null if the task holds nothing back. The result is for the user's eyes only. */
export function heldIssue(repo: Repository, id: number): HeldIssue | null {
  const { issue } = findTask(repo.store.ledger(), id);
  return issue?.held ? { number: issue.number, url: issue.url, ...issue.held } : null;
}

/** Moves the issue's text into the task, where agents read it. It must still be what was `shown`. */
export function agreeToIssue(repo: Repository, id: number, shown?: HeldIssue): Promise<Task> {
  return repo.store.transact((tx) => {
    const task = findTask(tx.ledger, id);
    const held = task.issue?.held;
    if (shown && held && (held.title !== shown.title || held.text !== shown.text)) {
      throw refused("issue_changed", t("The issue's text has changed. Read it again."));
    }
    letThrough(tx, task);
    return describeTask(tx.ledger, task);
  });
}

/** Null while it only stands in for a title that is kept from agents. */
export function ownSubject({ subject, issue }: TaskRecord): string | null {
  return issue?.held && subject === standInSubject(issue.number) ? null : subject;
}

/** Once the user has agreed, the issue's text follows their own description. */
function hasAll(
  task: TaskRecord,
  { subject = task.subject, description, blockedBy = [] }: Partial<TaskFields>,
): boolean {
  return (
    subject === task.subject &&
    (task.description ?? "").startsWith(description ?? "") &&
    blockedBy.every((id) => task.blocked_by.includes(id))
  );
}

function letThrough(tx: Transaction, task: TaskRecord): void {
  const { issue } = task;
  if (!issue?.held) return;
  const description = [task.description, issue.url, issue.held.text].filter(Boolean).join("\n\n");
  changeTask(tx, task, "task.updated", {
    subject: ownSubject(task) ?? (issue.held.title || task.subject),
    description: shorten(description, TEXT_LIMITS.description),
    issue: { ...issue, held: null },
  });
}

/** It is stored, and compared later, so it is not translated. */
function standInSubject(number: number): string {
  return `Issue #${number}`;
}

function fitted({ title, text }: HostItem): Pick<HostItem, "title" | "text"> {
  return {
    title: shorten(visibleLine(title), TEXT_LIMITS.subject),
    text: shorten(visibleText(text).trim(), TEXT_LIMITS.description),
  };
}
