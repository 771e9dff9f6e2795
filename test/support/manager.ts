import { WorktreeManager } from "../../src/core/manager";
import { makeRepository } from "./sandbox";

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
