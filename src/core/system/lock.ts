import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasErrorCode, parseStored, refused, t, type SystemErrorCode } from "../shared";
import { deleteFile, listIfPresent, readTextIfPresent, uniqueKey } from "./files";
import {
  holderSchema,
  livenessOf,
  presenceOf,
  thisProcess,
  type Holder,
  type Liveness,
} from "./holder";

// A lock is a folder with one uniquely named file, which names the holder. It is taken by renaming
// a prepared folder into place, which fails while a file is there. A dead holder's lock is freed by
// deleting that one file, so a slow process can never delete the lock of whoever came next.

/** How long one holder may keep others waiting before they give up. */
const PATIENCE_MS: Record<Exclude<Liveness, "dead">, number> = { live: 60_000, unknown: 5000 };

/** Until then a holder is not checked closely, which outside Linux takes longer than its turn. */
const USUAL_TURN_MS = 250;

const queues = new Map<string, Promise<unknown>>();
const unreleased = new Set<string>();

/** Runs `work` alone among all processes. Not reentrant. The lock's parent folder must exist. */
export function withLock<T>(lock: string, work: () => T | Promise<T>): Promise<T> {
  const turn = (queues.get(lock) ?? Promise.resolve()).then(async () => {
    const claim = await acquire(lock);
    try {
      return await work();
    } finally {
      release(lock, claim);
    }
  });
  queues.set(
    lock,
    turn.catch(() => undefined),
  );
  return turn;
}

export interface LockClaim {
  name: string;
  /** Null if the file was torn by a power cut, which no process outlives. */
  holder: Holder | null;
  liveness: Liveness;
}

export function readLock(lock: string, judge = livenessOf): LockClaim | null {
  const [name] = listIfPresent(lock);
  const text = name === undefined ? null : readTextIfPresent(join(lock, name));
  if (name === undefined || text === null) return null;
  const holder = parseStored(holderSchema, text);
  return { name, holder, liveness: holder ? judge(holder) : "dead" };
}

/** Ends exactly this claim, whoever holds the lock by now. */
export function free(lock: string, claim: string): void {
  deleteFile(join(lock, claim));
  removeIfEmpty(lock);
}

/** The work is done, so a failure here must not look like its failure. */
function release(lock: string, claim: string): void {
  try {
    free(lock, claim);
    unreleased.delete(claim);
  } catch {
    unreleased.add(claim);
    setTimeout(release, 1000, lock, claim).unref();
  }
}

async function acquire(lock: string): Promise<string> {
  const claim = uniqueKey();
  let waitingFor = { name: "", since: performance.now() };
  let holdersSeen = 0;
  for (;;) {
    const overdue = performance.now() - waitingFor.since > USUAL_TURN_MS;
    const current = readLock(lock, overdue ? livenessOf : presenceOf);
    if (!current) {
      if (tryToTake(lock, claim)) return claim;
      await sleep(1);
    } else if (!current.holder || current.liveness === "dead" || unreleased.has(current.name)) {
      free(lock, current.name);
    } else {
      if (current.name !== waitingFor.name) {
        waitingFor = { name: current.name, since: performance.now() };
        holdersSeen++;
      }
      if (performance.now() - waitingFor.since > PATIENCE_MS[current.liveness]) {
        const { pid, host } = current.holder;
        throw refused("locked", t("Process {0} on {1} holds the lock {2}.", pid, host, lock), {
          hint: "If that process has ended: wtask lease break",
        });
      }
      // In a crowd someone always looks soon, and eager waiters would only slow the holder down.
      await sleep(3 + Math.random() * (holdersSeen > 3 ? 200 : 20));
    }
  }
}

function tryToTake(lock: string, claim: string): boolean {
  const prepared = `${lock}.${claim}.tmp`;
  fs.mkdirSync(prepared, { mode: 0o700 });
  try {
    fs.writeFileSync(join(prepared, claim), JSON.stringify(thisProcess()));
    // Windows does not rename over a folder, even an empty one.
    removeIfEmpty(lock);
    fs.renameSync(prepared, lock);
    return true;
  } catch (error) {
    fs.rmSync(prepared, { recursive: true, force: true, maxRetries: 3 });
    // Windows says the same of a lock that is taken and of a file that a virus scanner has open.
    const onWindows: SystemErrorCode[] = process.platform === "win32" ? ["EPERM", "EBUSY"] : [];
    if (hasErrorCode(error, "ENOTEMPTY", "EEXIST", ...onWindows)) return false;
    throw error;
  }
}

function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch {
    // It is gone already, or the next holder has it.
  }
}
