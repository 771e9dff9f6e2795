import { createReadStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Diagnosis } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";
import type { Store } from "../store";
import { exists, listIfPresent, readIfPresent } from "../system";

export async function checkLedger(repo: Repository): Promise<Diagnosis[]> {
  const { store } = repo;
  const highest = await highestTaskId(store);
  const { ledger, problem } = store.ledgerFile.read();
  if (problem) {
    const { code, message } = problem;
    const damaged = code === "ledger_unreadable" && canOpen(store.ledgerFile.path);
    const fix = damaged ? (): Promise<void> => startFromGoodCopy(repo) : null;
    return [{ code, message, path: store.ledgerFile.path, fix }];
  }
  if (highest < ledger.next_task_id) return [];
  const message = t("The ledger is an older copy: it would give out task #{0} again.", highest);
  return [{ code: "ledger_behind", message, fix: () => startFromGoodCopy(repo) }];
}

function startFromGoodCopy(repo: Repository): Promise<void> {
  const { store } = repo;
  return store.locked(async () => {
    while (store.ledgerFile.read().problem?.code === "ledger_unreadable") {
      const path = store.ledgerFile.setAside();
      store.log("ledger.set_aside", { path });
      repo.warn(t("The damaged ledger is kept as {0}.", path));
    }
    const { ledger, problem } = store.ledgerFile.read();
    if (problem) throw problem;
    const next_task_id = Math.max(ledger.next_task_id, (await highestTaskId(store)) + 1);
    store.ledgerFile.write(`${JSON.stringify({ ...ledger, next_task_id })}\n`);
  });
}

/** Commits and people refer to tasks by id, so every trace of an id counts, in torn lines too. */
async function highestTaskId({ folder, eventsPath }: Store): Promise<number> {
  const setAside = listIfPresent(folder).filter((name) => name.includes(".damaged-"));
  let highest = 0;
  for (const file of [eventsPath, ...setAside.map((name) => join(folder, name))].filter(exists)) {
    const pattern = file === eventsPath ? CREATED_IN_LOG : USED_IN_LEDGER;
    for await (const line of createInterface({ input: createReadStream(file) })) {
      for (const [, next, id] of line.matchAll(pattern)) {
        highest = Math.max(highest, Number(id) - (next ? 1 : 0));
      }
    }
  }
  return highest;
}

const CREATED_IN_LOG = /"event":"task\.[^{}]*?"(next_)?task_id":(\d{1,9})\b/g;
const USED_IN_LEDGER = /"(next_)?(?:task_)?id":\s*(\d{1,9})\b/g;

/** A ledger that we only lack the permission for is not damaged. */
function canOpen(path: string): boolean {
  try {
    readIfPresent(path);
    return true;
  } catch {
    return false;
  }
}
