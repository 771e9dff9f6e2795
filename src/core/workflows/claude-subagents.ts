import { readFileSync } from "node:fs";
import { mayHoldSubagents } from "../agents";
import { deleteUntouchedBranch } from "../branches";
import { plan, remove } from "../removal";
import type { Repository } from "../repository";
import { toWtaskError, type Controls } from "../shared";
import type { WorktreeRecord } from "../store";
import { ifPresent } from "../system";
import { createForHook } from "./claude-hooks";

// Claude Code asks us for a subagent's worktree, but never asks to remove it.

export interface StoppedSubagent {
  id: string;
  /** The file that holds its conversation. */
  transcript?: string;
  /** The ids of all that the session has running in the background. */
  background: string[];
}

/** Puts its worktree in the trash, unless there is anything in it for the session to collect. */
export async function subagentStopped(
  repo: Repository,
  subagent: StoppedSubagent,
  controls: Controls = {},
): Promise<void> {
  const record = recordOf(repo, subagent.id);
  if (record?.status !== "active" || record.task_id !== null || waitsForOthers(subagent)) return;
  if (mayHoldSubagents(repo.mainPath ?? record.path)) return;
  const [planned] = await plan(repo, [record.key]);
  if (!planned || planned.worktree.head !== record.base?.commit) return;
  const expected = planned.verdict.noted.filter(({ kind }) => kind === "build_output");
  const options = { automatic: true, expected, reason: "Its subagent changed nothing." };
  try {
    await deleteUntouchedBranch(repo, await remove(repo, record.key, options, controls));
  } catch (error) {
    if (toWtaskError(error).kind !== "refused") throw error;
  }
}

/** Claude Code continues a subagent only if its folder is there. */
export async function subagentResumes(
  repo: Repository,
  id: string,
  controls: Controls = {},
): Promise<void> {
  const record = recordOf(repo, id);
  if (record?.status === "removed") await createForHook(repo, record.name, controls);
}

function recordOf(repo: Repository, id: string): WorktreeRecord | undefined {
  return repo.store.ledger().worktrees.findLast(({ name }) => name === `agent-${id}`);
}

/** What it started works in its folder, and wakes it on finishing. It then stops again. */
function waitsForOthers({ id, transcript, background }: StoppedSubagent): boolean {
  const others = background.filter((other) => other !== id);
  if (others.length === 0) return false;
  const text = transcript && ifPresent(() => readFileSync(transcript, "utf8"));
  return !text || others.some((other) => text.includes(other));
}
