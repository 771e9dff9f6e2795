import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasLiveRun } from "../../model";
import type { Repository } from "../../repository";
import { failed, t } from "../../shared";
import { ensureFolder, readTextIfPresent, uniqueKey, writeAtomically } from "../../system";

// Runs are asked to stop through a file, since Windows has no signal that lets them end in order.

const LOOK_MS = 200;
const PATIENCE_MS = 30_000;

/** Stops every run in this repository, waits for that, and returns the tasks that they had. */
export async function stopWork(repo: Repository): Promise<number[]> {
  const held = (): number[] =>
    repo.store.ledger().tasks.flatMap(({ id, work }) => (hasLiveRun(work) ? id : []));
  const ids = held();
  ensureFolder(repo.store.folder);
  writeAtomically(stopFile(repo), uniqueKey(), { flush: false });
  const deadline = Date.now() + PATIENCE_MS;
  while (held().some((id) => ids.includes(id))) {
    if (Date.now() > deadline)
      throw failed("cannot_stop", t("The run was asked to stop, but has not ended yet."));
    await sleep(LOOK_MS / 4);
  }
  return ids;
}

/** Gives `work` a signal that also fires on `stopWork`. */
export async function untilStopped<T>(
  repo: Repository,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stopper = new AbortController();
  const before = readTextIfPresent(stopFile(repo));
  const timer = setInterval(() => {
    if (readTextIfPresent(stopFile(repo)) !== before) stopper.abort();
  }, LOOK_MS);
  const either = AbortSignal.any([stopper.signal, ...(signal ? [signal] : [])]);
  setMaxListeners(0, either);
  try {
    return await work(either);
  } finally {
    clearInterval(timer);
  }
}

function stopFile({ store }: Repository): string {
  return join(store.folder, "work-stop");
}
