import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { diffStat, type VerificationState } from "../integration";
import {
  attemptsOf,
  findTask,
  isReadable,
  list,
  recordByKey,
  warnUnknown,
  type NeedsUser,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { readStates, type WorktreeState } from "../state";

type Turn = NonNullable<Worktree["last_turn"]>;

/** What one attempt at a task is compared by. A null size could not be read. */
export interface AttemptReport {
  name: string;
  key: string | null;
  path: string;
  /** It is the task's worktree. */
  chosen: boolean;
  agent: string | null;
  /** How the agent's last turn ended, unless it is `running`. Null if it has had none. */
  outcome: Turn["outcome"] | "running" | null;
  files: number | null;
  insertions: number | null;
  deletions: number | null;
  /** How many of the files are not committed. */
  uncommitted: number | null;
  verified: VerificationState;
  /** The agent's time and cost, over all its turns. */
  seconds: number | null;
  cost_usd: number | null;
  summary: string | null;
  /** Why the run could not make it pass. */
  needs_user: NeedsUser | null;
}

export async function compareAttempts(repo: Repository, id: number): Promise<AttemptReport[]> {
  const ledger = repo.store.ledger();
  findTask(ledger, id);
  const all = await list(repo);
  const worktrees = attemptsOf(ledger, id).flatMap(
    ({ key }) => all.find((it) => it.key === key) ?? [],
  );
  return describeAttempts(repo, worktrees);
}

export async function describeAttempts(
  repo: Repository,
  worktrees: readonly Worktree[],
): Promise<AttemptReport[]> {
  const states = await readStates(repo, worktrees);
  return pLimit(availableParallelism()).map(states, (state) => describeAttempt(repo, state));
}

async function describeAttempt(repo: Repository, state: WorktreeState): Promise<AttemptReport> {
  const { name, key, path, agent, last_turn: turn } = state;
  const files = isReadable(state)
    ? await diffStat(repo, path).catch(warnUnknown(repo, state))
    : null;
  const sum = (field: "insertions" | "deletions"): number | null =>
    files && files.reduce((total, file) => total + (file[field] ?? 0), 0);
  const isRunning = state.used_by.some(({ kind }) => kind === "agent");
  // An agent that was killed had no chance to record its turn.
  const wasCutOff = agent?.state === "failed" && agent.since > (turn?.at ?? 0);
  return {
    name,
    key,
    path,
    chosen: state.task_id !== null,
    agent: agent?.name ?? null,
    outcome: isRunning
      ? "running"
      : wasCutOff && agent.lease !== null
        ? "failed"
        : (turn?.outcome ?? null),
    files: files && files.length,
    insertions: sum("insertions"),
    deletions: sum("deletions"),
    uncommitted: state.changes?.files ?? null,
    verified: state.verified ?? "unknown",
    seconds: turn?.total_seconds ?? null,
    cost_usd: turn?.total_cost_usd ?? null,
    summary: recordByKey(repo.store.ledger(), key ?? "").work?.summary ?? turn?.summary ?? null,
    needs_user: state.needs_user,
  };
}
