import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PORTS_PER_WORKTREE } from "../config";
import type { Occupancy } from "../run";
import { shorten } from "../shared";
import type { TaskRecord, WorktreeRecord } from "../store";
import { uniqueKey } from "../system";

const WINDOWS = process.platform === "win32";
/** What fits on a command line: 128 KiB an argument on Linux, 8,191 characters through cmd.exe. */
const MAX_TEXT_LENGTH = WINDOWS ? 3000 : 30_000;
const MAX_NOTES_LENGTH = WINDOWS ? 1000 : 6000;

export interface Occasion {
  message?: string;
  unattended?: boolean;
  /** The conversation has had the task already. */
  knowsTask?: boolean;
}

const UNATTENDED =
  "You run unattended: nobody can answer a question or grant a permission, so keep to what you are allowed. You need not commit. End with a short summary of what you did.";

/** What an agent is told. It starts with a word of ours, so it is no option and no slash command. */
export function promptFor(
  { occupancy, task }: { occupancy: Occupancy; task: TaskRecord | undefined },
  { message, unattended, knowsTask }: Occasion,
): string {
  const { record, env } = occupancy;
  const room = message === undefined || knowsTask ? MAX_TEXT_LENGTH : MAX_TEXT_LENGTH / 2;
  const paragraphs = knowsTask
    ? []
    : [
        ...(task ? [...assignment(task, room), ...notesOf(task, unattended)] : []),
        whereItIs(record),
        whatItHas(env),
        ...setupTrouble(record),
        ...(unattended ? [UNATTENDED] : []),
      ];
  if (message !== undefined) paragraphs.push("Follow-up:", ...fitted(message, room, env));
  else if (!task) paragraphs.push("There is no task yet. Ask what to do.");
  const prompt = paragraphs.join("\n\n").replaceAll("\0", "");
  // Agents installed by npm are batch files there, whose arguments end at a line break.
  return WINDOWS ? prompt.replace(/[\r\n]+/g, " ") : prompt;
}

function assignment({ id, subject, description, issue }: TaskRecord, room: number): string[] {
  const paragraphs = [`Task #${id}: ${subject}`];
  if (description) paragraphs.push(shorten(description, room));
  if (description && description.length > room) {
    paragraphs.push(`That was cut short. Read all of it with: wtask task show ${id}`);
  }
  if (issue?.held) {
    paragraphs.push(
      "This task comes from an issue whose text the user has not agreed to give you. Do not fetch it. Ask the user what to do.",
    );
  }
  return paragraphs;
}

/** An unattended agent may not be allowed to run our command. */
function notesOf({ id, notes }: TaskRecord, unattended = false): string[] {
  const all = notes.map(({ author, text }) => `- ${author}: ${text}`).join("\n");
  const latest =
    all.length > MAX_NOTES_LENGTH ? `…${all.slice(-MAX_NOTES_LENGTH).toWellFormed()}` : all;
  return [
    ...(all ? [`Notes on the task, oldest first:\n${latest}`] : []),
    ...(unattended ? [] : [`To leave a note on the task: wtask task note ${id} TEXT`]),
  ];
}

function fitted(message: string, room: number, { WTASK_TMP = "" }: Occupancy["env"]): string[] {
  if (message.length <= room) return [message];
  const file = join(WTASK_TMP, `message-${uniqueKey()}.txt`);
  writeFileSync(file, message, { mode: 0o600 });
  return [shorten(message, room), `That was cut short. Read all of it in ${file}`];
}

function whereItIs({ path, branch, base }: WorktreeRecord): string {
  return [
    `You are in an isolated checkout, a git worktree at ${path}`,
    branch ? `, on the branch ${branch}` : "",
    base ? `, started from ${base.ref} (${base.commit.slice(0, 12)})` : "",
    ". Work only in this folder: others are using the repository's other checkouts.",
    " All worktrees share one stash, so do not use git stash.",
  ].join("");
}

function whatItHas({ WTASK_PORT, WTASK_TMP = "" }: Occupancy["env"]): string {
  const first = Number(WTASK_PORT);
  return `Your ports are ${first} to ${first + PORTS_PER_WORKTREE - 1} (WTASK_PORT is the first): start servers only on those. Temporary files go in ${WTASK_TMP} (WTASK_TMP).`;
}

function setupTrouble({ setup }: WorktreeRecord): string[] {
  if (!setup || setup.state === "done") return [];
  // No setup holds the worktree by now, so one that is recorded as running was killed.
  const what = {
    pending: "has not run",
    cancelled: "was cancelled",
    failed: "failed",
    running: "failed",
  }[setup.state];
  const step = setup.step ? ` at this step: ${shorten(setup.step, 300)}` : "";
  return [`The setup of this worktree ${what}${step}. Packages or generated files may be missing.`];
}
