import { refuseSecondAgent } from "../../agents";
import { requireTrusted } from "../../config";
import { clearLeftLocks, readStatus, recordLocks, refLocks, requireHead } from "../../git";
import { contentOf } from "../../integration";
import {
  hasLiveRun,
  locateUsable,
  recordByKey,
  type NeedsUser,
  type UsableWorktree,
  type WorkRecord,
} from "../../model";
import type { Repository } from "../../repository";
import { appendLog } from "../../run";
import { AGENT_LOG, now, refused, t, toWtaskError, WtaskError, type Controls } from "../../shared";
import type { WorktreeRecord } from "../../store";
import { thisProcess } from "../../system";
import { changedSinceKill, endOrphans } from "./after-kill";

/** One run's hold on one worktree, and its place in the work there. */
export interface Shift {
  repo: Repository;
  key: string;
  name: string;
  path: string;
  gitDir: string;
  /** What is printed also goes to the worktree's log. */
  controls: Controls;
  /** As it is stored. */
  readonly work: WorkRecord;
  save(changes: Partial<WorkRecord>): Promise<void>;
}

/** The worktree is not ours to work in, and was left as it is. */
export class PassedOver extends Error {
  constructor(readonly why: WtaskError) {
    super(why.message);
  }
}

/** `anew` starts with the agent's first turn, whatever an earlier run has reached. */
export async function beginShift(
  repo: Repository,
  key: string,
  anew: boolean,
  controls: Controls,
): Promise<Shift> {
  const facts = await locateUsable(repo, key);
  const { name, path, gitDir, branch, record } = facts;
  const obstacle = await obstacleToWork(repo, facts);
  if (obstacle) throw new PassedOver(obstacle);

  const earlier = anew && record.work?.step === "done" ? null : record.work;
  let work: WorkRecord = {
    start: { branch, commit: requireHead(facts) },
    conflicts: null,
    summary: null,
    ...earlier,
    step: earlier && !anew ? stepToResume(earlier, record) : "agent",
    retries: anew || earlier?.needs_user ? 0 : (earlier?.retries ?? 0),
    holder: thisProcess(),
    left: null,
    needs_user: null,
    at: now(),
  };
  const save = (changes: Partial<WorkRecord>): Promise<void> =>
    repo.store.transact(({ ledger }) => {
      recordByKey(ledger, key).work = work = { ...work, ...changes, at: now() };
    });
  await save({});
  const onOutput = (text: string): void => {
    // The agent's turns write to the same log, so its size is read anew.
    appendLog(gitDir, AGENT_LOG)(text);
    controls.onOutput?.(text);
  };
  return {
    repo,
    key,
    name,
    path,
    gitDir,
    controls: { ...controls, onOutput },
    get work() {
      return work;
    },
    save,
  };
}

export async function endShift(shift: Shift, needs_user: NeedsUser | null): Promise<void> {
  const left = await locateUsable(shift.repo, shift.key)
    .then((facts) => contentOf(shift.repo, facts))
    .catch(() => null);
  await shift.save({ holder: null, left, needs_user });
}

/** Whether the agent has finished a turn since the work was last saved, as after a message. */
export function hasFinishedTurn({ work, last_turn }: WorktreeRecord): boolean {
  return !!work && last_turn?.outcome === "done" && last_turn.at > work.at;
}

function stepToResume(work: WorkRecord, record: WorktreeRecord): WorkRecord["step"] {
  return work.step === "agent" && !hasFinishedTurn(record) ? "agent" : "verify";
}

/** Why an agent must not be set to work here, once a killed run has been cleared up. */
export async function obstacleToWork(
  repo: Repository,
  facts: UsableWorktree,
): Promise<WtaskError | null> {
  const { name, path, record } = facts;
  try {
    requireTrusted(record);
    if (hasLiveRun(record.work)) throw takenByAnother(name);
    await clearUpAfterKill(repo, facts);
    refuseSecondAgent(repo, record);
  } catch (error) {
    return toWtaskError(error);
  }
  if (await holdsOnlyAgentsWork(repo, facts)) return null;
  return refused(
    "uncommitted_work",
    t('"{0}" has uncommitted work that is not the agent\'s. Commit it first.', name),
    { details: { name, path } },
  );
}

async function holdsOnlyAgentsWork(repo: Repository, facts: UsableWorktree): Promise<boolean> {
  const files = await readStatus(repo.git.inCheckout(facts.path));
  const { left, holder } = facts.record.work ?? {};
  if (files.length === 0 || (holder && !changedSinceKill(facts, files))) return true;
  return !!left && left === (await contentOf(repo, facts));
}

/** For a turn outside a run: what it adds to the agent's own work is the agent's too. */
export async function asAgentsWork<T>(
  repo: Repository,
  key: string,
  turn: () => Promise<T>,
): Promise<T> {
  if (!recordByKey(repo.store.ledger(), key).work) return turn();
  if (!(await holdsOnlyAgentsWork(repo, await locateUsable(repo, key)))) return turn();
  try {
    return await turn();
  } finally {
    const left = await contentOf(repo, await locateUsable(repo, key));
    await repo.store.transact(({ ledger }) => {
      const { work } = recordByKey(ledger, key);
      if (work) work.left = left;
    });
  }
}

export function takenByAnother(name: string): WtaskError {
  return refused("worktree_busy", t('Another run is at work in "{0}".', name));
}

/** A killed run's agent may live on with nobody to hear it, and its git may have left locks. */
async function clearUpAfterKill(repo: Repository, facts: UsableWorktree): Promise<void> {
  const { record, gitDir, branch } = facts;
  const killed = record.work?.holder;
  if (!killed || hasLiveRun(record.work)) return;
  await endOrphans(repo, facts, killed);
  const refs = branch ? refLocks(repo.commonDir, `refs/heads/${branch}`) : [];
  await clearLeftLocks(repo, [...recordLocks(gitDir), ...refs]);
}
