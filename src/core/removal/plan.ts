import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import {
  currentCheckout,
  describeTask,
  describeWorktrees,
  findLive,
  surveyWorktrees,
  taskOfWorktree,
  type Task,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import type { Ledger } from "../store";
import { asRemovable } from "./lost-folder";
import type { Finding, Verdict } from "./verdict/finding";
import { inspect, type Inspection } from "./verdict/inspect";

/** What the user approves. It is plain data, and making it changes nothing. */
export interface RemovalPlan {
  worktree: Worktree;
  verdict: Verdict;
  /** To be completed or released in the same step. */
  unfinished_task: Task | null;
  /** Ignored folders at risk, which the user may declare disposable. */
  unknown_folders: string[];
  /** The blocks that the user has chosen to go past. */
  lifted?: Finding[];
}

/** A plan for each worktree, in order. */
export async function plan(
  repo: Repository,
  names: readonly string[],
  options: { thorough?: boolean } = {},
): Promise<RemovalPlan[]> {
  const all = await surveyWorktrees(repo);
  const chosen = [...new Set(names.map((name) => findLive(repo, all, name)))];
  const limit = pLimit(availableParallelism());
  return toPlans(
    repo,
    await limit.map(chosen, (facts) => inspect(repo, all, asRemovable(repo, all, facts), options)),
  );
}

/** The lock stays on: a removal that stops changes nothing, and a restore brings it back. */
export function pastLock(_repo: Repository, locked: RemovalPlan): RemovalPlan {
  const lifted = locked.verdict.blocks.filter(({ kind }) => kind === "locked");
  const blocks = locked.verdict.blocks.filter((block) => !lifted.includes(block));
  return { ...locked, verdict: { ...locked.verdict, blocks }, lifted };
}

/** Without a name, that of the checkout that the repository was opened from. */
export async function verdict(repo: Repository, name?: string): Promise<Verdict> {
  const wanted = name ?? currentCheckout(repo);
  const all = await surveyWorktrees(repo);
  return (await inspect(repo, all, asRemovable(repo, all, findLive(repo, all, wanted)))).verdict;
}

async function toPlans(repo: Repository, inspections: Inspection[]): Promise<RemovalPlan[]> {
  const worktrees = await describeWorktrees(
    repo,
    inspections.map(({ facts }) => facts),
  );
  const { ledger } = repo.store.ledgerFile.read();
  return inspections.map(({ facts, verdict, scan }, index) => ({
    worktree: worktrees[index] as Worktree,
    verdict,
    unfinished_task: unfinishedTask(ledger, facts),
    unknown_folders: scan.unknownFolders,
  }));
}

export function unfinishedTask(ledger: Ledger, { record }: WorktreeFacts): Task | null {
  const task = taskOfWorktree(ledger, record);
  return task && task.status !== "completed" ? describeTask(ledger, task) : null;
}
