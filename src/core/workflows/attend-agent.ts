import {
  becomeCourier,
  choose,
  deliverMessages,
  LOOK_AGAIN_MS,
  ownAgentAtWork,
  startAgent,
  type StartOptions,
} from "../agents";
import {
  findLive,
  queuedMessages,
  recordByKey,
  recordOf,
  requireLinked,
  requireUsable,
  surveyWorktrees,
} from "../model";
import type { Repository } from "../repository";
import type { RunControls } from "../run";
import { hasErrorCode } from "../shared";
import type { ProcessResult } from "../system";
import { whenSpawned } from "./send-message";

/** An agent that listens for itself misses a message only when no hook has run, as after Esc. */
const LISTENER_GRACE_MS = 10_000;

/** `startAgent`, and then again with each message that the agent cannot take while it runs. */
export async function attendAgent(
  repo: Repository,
  name: string,
  agent: string,
  controls: RunControls = {},
  request: StartOptions = {},
): Promise<ProcessResult> {
  const { key } = await repo.store.transact(async (tx) => {
    const found = findLive(repo, await surveyWorktrees(repo, tx.ledger), name);
    return recordOf(tx, requireUsable(requireLinked(found)));
  });
  const courier = await becomeCourier(repo, key);
  if (!courier) return startAgent(repo, key, agent, controls, request);
  const listens = choose(repo, agent).command.some((word) => word.includes("wtask agent listen"));
  const open = (message?: string, handedOver = (): void => undefined): Promise<Session> =>
    untilMessageWaits(repo, key, listens ? LISTENER_GRACE_MS : 0, controls, (watched) =>
      startAgent(repo, key, agent, whenSpawned(watched, handedOver), { ...request, message }),
    );
  const reopen = (): Promise<Session | null> =>
    deliverMessages(
      repo,
      key,
      ({ text, handedOver }) => open(text, handedOver),
      (session) => session === "closed" || session.exitCode === 0 || session.wasIdle,
    );
  try {
    let session = (await reopen()) ?? (await open());
    request = { anyway: true };
    for (;;) {
      if (session === "closed") session = (await reopen()) ?? (await open());
      else if (wasStopped(repo, key) || (await courier.leaveIfIdle())) return session;
      else session = (await reopen()) ?? session;
    }
  } finally {
    await courier.leave();
  }
}

/** `closed`: we ended it between two turns, to open the same conversation with a message. */
type Session = (ProcessResult & { wasIdle: boolean }) | "closed";

async function untilMessageWaits(
  repo: Repository,
  key: string,
  graceMs: number,
  controls: RunControls,
  run: (controls: RunControls) => Promise<ProcessResult>,
): Promise<Session> {
  const closer = new AbortController();
  let looks = 0;
  let wasIdle = false;
  const timer = setInterval(() => {
    const record = repo.store.ledgerFile.read().ledger.worktrees.find((it) => it.key === key);
    const isIdle = !!record?.conversation?.idle && ownAgentAtWork(repo, record) !== null;
    wasIdle ||= isIdle;
    looks = isIdle && queuedMessages(repo, record).length > 0 ? looks + 1 : 0;
    if (looks * LOOK_AGAIN_MS > graceMs) closer.abort();
  }, LOOK_AGAIN_MS);
  const signal = AbortSignal.any([closer.signal, ...(controls.signal ? [controls.signal] : [])]);
  try {
    return { ...(await run({ ...controls, signal })), wasIdle };
  } catch (error) {
    const isOurs = closer.signal.aborted && !controls.signal?.aborted;
    if (isOurs && hasErrorCode(error, "cancelled")) return "closed";
    throw error;
  } finally {
    clearInterval(timer);
  }
}

function wasStopped(repo: Repository, key: string): boolean {
  return recordByKey(repo.store.ledger(), key).agent?.state === "stopped";
}
