import type * as vscode from "vscode";
import type { HostLink, Inbox } from "../../core/manager";
import { now, t, toWtaskError, type WtaskError } from "../../core/shared";
import type { Project } from "../model/project";
import { inertLabel } from "../ui/inert-text";
import { dotted, relativeTime } from "../ui/labels";
import { taskOfIssue } from "./issues";

export type InboxItem = vscode.QuickPickItem & ({ address: string } | { problem: WtaskError });

interface Known {
  askedAt: number;
  asking: Promise<void>;
  answer?: Inbox & { at: number };
  problem?: WtaskError;
}

const SECONDS_BETWEEN_REQUESTS = 60;
const known = new WeakMap<Project, Known>();

/** Asks for the user's issues and review requests, unless that was just done. Never rejects. */
export function askForInbox(project: Project): Promise<void> {
  const last = known.get(project);
  if (last && Math.abs(now() - last.askedAt) < SECONDS_BETWEEN_REQUESTS) return last.asking;
  const next: Known = {
    answer: last?.answer,
    askedAt: now(),
    asking: project.manager.forge.inbox().then(
      (inbox) => void (next.answer = { ...inbox, at: now() }),
      (error: unknown) => void (next.problem = toWtaskError(error)),
    ),
  };
  known.set(project, next);
  return next.asking;
}

/** The last answer, without the issues that have a task. */
export function inboxItems(project: Project): InboxItem[] {
  const { answer, problem } = known.get(project) ?? {};
  const isOld = answer && now() - answer.at > SECONDS_BETWEEN_REQUESTS;
  const item = (icon: string, kind: string, { number, title, url }: HostLink): InboxItem => ({
    label: `$(${icon}) ${inertLabel(`#${number} ${title}`)}`,
    description: dotted(kind, isOld && t("as of {0}", relativeTime(answer.at))),
    address: url,
  });
  const issues = answer?.issues.filter(({ url }) => !taskOfIssue(project, url)) ?? [];
  const label = `$(warning) ${t("Your issues and reviews could not be read")}`;
  return [
    ...issues.map((it) => item("issues", t("issue assigned to you"), it)),
    ...(answer?.reviews ?? []).map((it) =>
      item("git-pull-request", t("waits for your review"), it),
    ),
    ...(problem ? [{ label, description: inertLabel(problem.message), problem }] : []),
  ];
}
