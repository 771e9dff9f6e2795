import type { LimitFunction } from "p-limit";
import {
  becomeCourier,
  deliverMessages,
  hasMessages,
  runTurn,
  unresolvedFeedback,
  verifyFeedback,
  type Courier,
  type Turn,
} from "../../agents";
import { commitAll, integrate, verify, type Integration } from "../../integration";
import {
  locateUsable,
  recordByKey,
  taskWorkedOn,
  type NeedsUser,
  type Starter,
  type WorkRecord,
} from "../../model";
import type { Repository } from "../../repository";
import {
  cancelled,
  failed,
  hasErrorCode,
  now,
  shorten,
  t,
  toWtaskError,
  WtaskError,
  type Controls,
} from "../../shared";
import { beat } from "./after-kill";
import { bringInTarget, finishMerge } from "./conflicts";
import {
  beginShift,
  endShift,
  hasFinishedTurn,
  PassedOver,
  takenByAnother,
  type Shift,
} from "./shift";

export interface WorktreeWork {
  agent: string;
  /** How often a failed check goes back to the agent. */
  retries: number;
  /** For each turn of the agent. */
  timeoutSeconds?: number;
  starter?: Starter;
  /** Begin with the agent's first turn. By default an earlier run's work is continued. */
  anew?: boolean;
  /** Also merge it into its target, in turn with the others in this queue. */
  mergeQueue?: LimitFunction;
  /** Called before merging. It may refuse by throwing. */
  admitMerge?: () => void;
}

export interface WorkResult {
  /** `passed_over`: nothing was touched. */
  outcome: "done" | "needs_user" | "stopped" | "passed_over";
  /** For `needs_user` and `passed_over`. */
  why: NeedsUser | null;
  summary: string | null;
  /** Whether verify commands ran and passed. */
  verified: boolean;
  integration: Integration | null;
}

/** Only the user can take the work further. */
class Stuck extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

const GO_ON = "Your last turn did not finish the task. Look at what is there, and go on with it.";
const MAX_SUMMARY = 4000;
/** For a target that others keep moving, or a conflict that keeps coming back. */
const MAX_MERGE_ROUNDS = 5;

/**
 * Runs the agent in one worktree, commits what it left and verifies that, until it passes or the
 * retries are used up. It neither claims nor completes a task, and throws for no outcome.
 */
export async function workInWorktree(
  repo: Repository,
  key: string,
  settings: WorktreeWork,
  controls: Controls = {},
): Promise<WorkResult> {
  const result: WorkResult = {
    outcome: "done",
    why: null,
    summary: null,
    verified: false,
    integration: null,
  };
  let courier: Courier | null = null;
  let shift: Shift | undefined;
  let stopBeating: (() => void) | undefined;
  try {
    const record = recordByKey(repo.store.ledger(), key);
    courier = await becomeCourier(repo, key);
    if (!courier) throw new PassedOver(takenByAnother(record.name));
    shift = await beginShift(repo, key, settings.anew ?? false, controls);
    stopBeating = beat(shift.gitDir);
    const job = { shift, settings, result };
    if (shift.work.step === "agent") await firstTurn(job, record.work && !settings.anew);
    else if (hasFinishedTurn(record)) await shift.save(summaryWith(shift, record.last_turn));
    do {
      await makeItPass(job);
      if (settings.mergeQueue) await merge(job, settings.mergeQueue);
    } while (!(await courier.leaveIfIdle()));
    await shift.save({ step: "done", holder: null });
  } catch (error) {
    Object.assign(result, setback(error, controls));
    if (shift && result.why) shift.controls.onOutput?.(`${result.why.message}\n`);
    if (shift) await endShift(shift, result.why);
  } finally {
    stopBeating?.();
    await courier?.leave();
  }
  return { ...result, summary: shift?.work.summary ?? null };
}

/** What an error means for the work. */
export function setback(error: unknown, { signal }: Controls): Pick<WorkResult, "outcome" | "why"> {
  if (error instanceof PassedOver) return { outcome: "passed_over", why: whyOf(error.why) };
  // Ctrl+C reaches git and the agent too, which then fail in ways of their own.
  if (signal?.aborted || hasErrorCode(error, "cancelled")) return { outcome: "stopped", why: null };
  return { outcome: "needs_user", why: whyOf(error) };
}

export function whyOf(error: unknown): NeedsUser {
  const { code, message } = toWtaskError(error);
  const reason = error instanceof Stuck ? error.reason : code;
  return { reason, message: shorten(message, MAX_SUMMARY), at: now() };
}

interface Job {
  shift: Shift;
  settings: WorktreeWork;
  result: WorkResult;
}

async function firstTurn(job: Job, wasBegun: boolean | null): Promise<void> {
  const { repo, key } = job.shift;
  // A message that waits says more than a plain request to go on.
  if (wasBegun && hasMessages(repo, key)) return;
  await heed(job, await turnOf(job, wasBegun ? GO_ON : undefined));
}

function turnOf({ shift, settings }: Job, message?: string, onSpawn?: () => void): Promise<Turn> {
  const { agent, timeoutSeconds, starter } = settings;
  const { signal, onProgress } = shift.controls;
  const request = { agent, message, timeoutSeconds, starter };
  return runTurn(shift.repo, shift.key, request, { signal, onProgress, onSpawn });
}

async function tell(job: Job, message: string, changes: Partial<WorkRecord> = {}): Promise<void> {
  await job.shift.save({ step: "agent", ...changes });
  await heed(job, await turnOf(job, message));
}

async function heed({ shift }: Job, turn: Turn): Promise<void> {
  const { agent, outcome, summary, permissions, exit_code, seconds } = turn;
  if (outcome === "done") return shift.save({ step: "verify", ...summaryWith(shift, turn) });
  if (outcome === "stopped") throw cancelled();
  const said = {
    failed: exit_code
      ? t("{0} failed with exit code {1}.", agent, exit_code)
      : t("{0} failed.", agent),
    timed_out: t("{0} ran out of time after {1} s.", agent, Math.round(seconds)),
    needs_permission: t("{0} needs a permission: {1}", agent, permissions.join(", ")),
  }[outcome];
  throw new Stuck(outcome === "failed" ? "agent_failed" : outcome, withSummary(said, summary));
}

/** A later turn tells only what it mended, so the first one's words are kept. */
function summaryWith({ work }: Shift, turn: Pick<Turn, "summary"> | null): Partial<WorkRecord> {
  const added = turn?.summary;
  if (!added || work.summary?.includes(added)) return {};
  return { summary: shorten(work.summary ? `${work.summary}\n\n${added}` : added, MAX_SUMMARY) };
}

function withSummary(message: string, summary: string | null): string {
  return summary ? `${message}\n${summary}` : message;
}

async function makeItPass(job: Job): Promise<void> {
  const { shift, settings } = job;
  for (;;) {
    await passOnMessages(job);
    try {
      await check(job);
      if (!hasMessages(shift.repo, shift.key)) return;
    } catch (error) {
      const feedback = feedbackOn(toWtaskError(error));
      const { retries } = shift.work;
      if (!feedback || retries >= settings.retries || shift.controls.signal?.aborted) throw error;
      await tell(job, feedback, { retries: retries + 1 });
    }
  }
}

async function passOnMessages(job: Job): Promise<void> {
  const { shift } = job;
  while (hasMessages(shift.repo, shift.key)) {
    await shift.save({ step: "agent" });
    const turn = await deliverMessages(
      shift.repo,
      shift.key,
      ({ text, handedOver }) => turnOf(job, text, handedOver),
      ({ outcome }) => outcome === "done",
    );
    if (turn) await heed(job, turn);
  }
}

/** Null for a failure that the agent cannot mend. */
function feedbackOn({ code, message, details }: WtaskError): string | null {
  if (code === "verify_failed") return verifyFeedback(details);
  if (code === "unresolved_conflicts") return unresolvedFeedback(details.files as string[]);
  if (code !== "hook_failed") return null;
  return `A git hook refused the commit. Fix the cause.\n${shorten(message, MAX_SUMMARY)}`;
}

async function check({ shift, settings, result }: Job): Promise<void> {
  const { repo, key, name, path, controls } = shift;
  if (controls.signal?.aborted) throw cancelled();
  const { branch, record } = await locateUsable(repo, key);
  const { start } = shift.work;
  if (branch !== start.branch) {
    const message = t('"{0}" is no longer on the branch {1}.', name, start.branch ?? "HEAD");
    throw new Stuck("branch_changed", message);
  }
  const files = await finishMerge(shift);
  if (files.length > 0) {
    const message = t('Conflicts are left in "{0}": {1}', name, files.join(", "));
    throw failed("unresolved_conflicts", message, { details: { files } });
  }
  const subject = taskWorkedOn(repo.store.ledger(), record)?.subject;
  await commitAll(repo, key, subject ?? name, controls);
  const compare = ["diff-tree", "--quiet", start.commit, "HEAD", "--"];
  if ((await repo.git.inCheckout(path).run(compare, { expect: [0, 1] })).exitCode === 0) {
    const message = withSummary(t("{0} changed nothing.", settings.agent), shift.work.summary);
    await shift.save({ step: "agent", summary: null });
    throw new Stuck("no_changes", message);
  }
  result.verified = (await verify(repo, key, controls)).state !== "none";
}

/** After a first setback it keeps its turn in the queue, or others could overtake it for ever. */
async function merge(job: Job, queue: LimitFunction): Promise<void> {
  await job.shift.save({ step: "merge" });
  const first = await queue(() => tryToMerge(job));
  if (!first) return;
  await mend(job, first);
  await queue(async () => {
    for (let round = 2; ; round++) {
      const error = await tryToMerge(job);
      if (!error) return;
      if (round === MAX_MERGE_ROUNDS) throw error;
      await mend(job, error);
    }
  });
}

async function tryToMerge(job: Job): Promise<WtaskError | null> {
  const { repo, key, controls } = job.shift;
  // A message that came while it waited may be about the very thing that would land.
  if (hasMessages(repo, key)) {
    await makeItPass(job);
    await job.shift.save({ step: "merge" });
  }
  job.settings.admitMerge?.();
  const { integrations, error } = await integrate(
    repo,
    [key],
    { leaveUncommitted: true },
    controls,
  );
  if (!error) job.result.integration = integrations[0] ?? null;
  return error;
}

async function mend(job: Job, error: WtaskError): Promise<void> {
  const { shift, settings } = job;
  const { retries } = shift.work;
  if (error.code === "target_moved") return;
  const mayRetry = error.code === "verify_failed" && retries < settings.retries;
  if (!mayRetry && error.code !== "integration_conflict") throw error;
  const files = await bringInTarget(shift);
  if (files.length > 0) await tell(job, unresolvedFeedback(files));
  else if (mayRetry) await tell(job, verifyFeedback(error.details), { retries: retries + 1 });
  await makeItPass(job);
  await shift.save({ step: "merge" });
}
