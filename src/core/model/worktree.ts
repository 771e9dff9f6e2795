import { findPausedCommand } from "../git";
import type { Repository } from "../repository";
import type { OperationKind } from "../shared";
import { liveLeases, type Lease, type WorktreeRecord } from "../store";
import { describeStep, samePath } from "../system";
import { currentAgent } from "./current-agent";
import type { Health, WorktreeFacts } from "./facts";
import { packagesState, type PackagesState } from "./installed-locks";
import { lastAnswers, type LastAnswer } from "./last-answer";
import { queuedMessages, unansweredMessages } from "./messages";
import { currentServers, serverNames, type Server } from "./servers";
import { targetFinder } from "./target";
import { workOfWorktree, type WorkView } from "./work";

/** The fields of a record that are published. One that is not named here stays in the ledger. */
const PUBLISHED = [
  "base",
  "task_id",
  "attempt_of",
  "status",
  "foreign",
  "ephemeral",
  "origin",
  "closeout",
  "created_at",
  "last_entered_at",
  "last_command_at",
  "last_command_preview",
  "kept_at",
  "removed_at",
  "setup",
  "sparse",
  "with_changes",
  "pull_request",
  "agent",
  "comments",
  "last_turn",
  "verification",
  "landings",
  "stands_on",
  "foundations",
  "integration_failure",
] as const;

type Published = Pick<WorktreeRecord, (typeof PUBLISHED)[number]>;

/** A worktree as every front end shows it: its record, corrected by what git and the disk say. */
export interface Worktree
  extends
    Published,
    LastAnswer,
    WorkView,
    Pick<WorktreeRecord, "name" | "path" | "branch" | "head" | "target"> {
  trash: Omit<NonNullable<WorktreeRecord["trash"]>, "repository"> | null;
  /** Names exactly this worktree, even once removed. Null until the ledger knows it. */
  key: string | null;
  /** The first of `parents`. */
  parent: string | null;
  /** The worktrees whose unlanded work it builds on. `withParents` leaves out those that have landed. */
  parents: string[];
  health: Health;
  main: boolean;
  locked: boolean;
  lock_reason: string | null;
  /** The operation under way, such as `create`. */
  busy_with: OperationKind | null;
  /** The git command that is unfinished in it, such as `merge`. */
  paused: string | null;
  used_by: Pick<Lease, "kind" | "label">[];
  servers: Server[];
  /** How many wait for its agent, and how many went to a turn that failed or was stopped. */
  messages: { queued: number; unanswered: number };
  /** Whether what setup installed still comes from its lock files as they are. */
  packages: PackagesState;
}

export async function describeWorktrees(
  repo: Repository,
  all: readonly WorktreeFacts[],
): Promise<Worktree[]> {
  const [targetOf, paused] = await Promise.all([
    targetFinder(repo, all),
    Promise.all(all.map((facts) => pausedIn(repo, facts))),
  ]);
  const leases = liveLeases(repo.store);
  const answerFor = lastAnswers(repo);
  const configured = serverNames(repo);
  return all.map((facts, index) => {
    const { name, path, branch, head, health, main, lock, record } = facts;

    const own = leases.filter((it) => record.status !== "removed" && samePath(it.path, path));
    const parents = record.stands_on.flatMap((it) => (it.detached ? [] : it.name));
    return {
      key: record.key || null,
      name,
      path,
      branch,
      head,
      ...pick(record, PUBLISHED),
      trash:
        record.trash &&
        pick(record.trash, ["path", "state", "expires_at", "bytes", "problem", "retry_at", "undo"]),
      target: targetOf(facts),
      parent: parents[0] ?? null,
      parents,
      health,
      main,
      locked: lock !== null,
      lock_reason: lock || null,
      agent: currentAgent(record, leases),
      messages: {
        queued: queuedMessages(repo, record).length,
        unanswered: unansweredMessages(repo, record).length,
      },
      ...workOfWorktree(record),
      setup: currentSetup(repo, record, own),
      // An older release that shares the ledger stores the whole command.
      last_command_preview:
        record.last_command_preview && describeStep(record.last_command_preview, path),
      integration_failure:
        record.integration_failure?.head === head ? record.integration_failure : null,
      packages: health === "ok" && record.status !== "removed" ? packagesState(facts) : null,
      ...answerFor(facts),
      busy_with: facts.busyWith,
      paused: paused[index] ?? null,
      used_by: own.map(({ kind, label }) => ({ kind, label })),
      servers: currentServers(facts, configured, own),
    };
  });
}

export async function describeWorktree(repo: Repository, facts: WorktreeFacts): Promise<Worktree> {
  return (await describeWorktrees(repo, [facts]))[0] as Worktree;
}

/** A record that cannot be read must not keep the others from being listed. Its status fails too. */
async function pausedIn(repo: Repository, { gitDir }: WorktreeFacts): Promise<string | null> {
  return gitDir === null ? null : findPausedCommand(repo.git.inGitDir(gitDir)).catch(() => null);
}

/** The recorded state, corrected for a setup that was killed before it could record its end. */
function currentSetup(
  repo: Repository,
  { key, setup }: WorktreeRecord,
  leases: readonly Lease[],
): Worktree["setup"] {
  if (setup?.state !== "running" || leases.some(({ kind }) => kind === "setup")) return setup;
  // It may just as well have ended in good order since the record was read.
  const { worktrees } = repo.store.ledgerFile.read().ledger;
  const latest = worktrees.find((record) => record.key === key)?.setup ?? setup;
  return latest.state === "running" ? { ...latest, state: "failed" } : latest;
}

function pick<T, Key extends keyof T>(from: T, keys: readonly Key[]): Pick<T, Key> {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<T, Key>;
}
