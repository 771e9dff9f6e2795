import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../src/core/manager";
import type { Ledger } from "../../src/core/store/schema";
import { makeRepository, read } from "./sandbox";

/** Opens a manager that collects its warnings. It starts no background work. */
export async function openManager(folder: string) {
  const warnings: string[] = [];
  const manager = await WorktreeManager.open(folder, { onWarning: (it) => warnings.push(it) });
  return { manager, warnings };
}

/** A new repository and its manager. */
export async function makeProject(files: Record<string, string> = {}) {
  const main = makeRepository(files);
  return { main, ...(await openManager(main)) };
}

export function ledgerPath(main: string) {
  return join(main, ".git", "wtask", "ledger.json");
}

/** Changes the ledger's JSON behind the manager's back. */
export function editLedger(main: string, change: (ledger: Ledger) => unknown) {
  const ledger = JSON.parse(read(ledgerPath(main)));
  change(ledger);
  writeFileSync(ledgerPath(main), JSON.stringify(ledger));
}
