import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { WorktreeTasksApi } from "../../src/editor/api";

interface BuiltInRepository {
  state: { HEAD?: object; workingTreeChanges: unknown[] };
  createWorktree(options: { path: string; commitish: string; branch: string }): Promise<string>;
  deleteWorktree(path: string): Promise<void>;
}

export function openFolder(): string {
  return vscode.workspace.workspaceFolders[0].uri.fsPath;
}

export async function activateOurs(): Promise<WorktreeTasksApi> {
  const api = await vscode.extensions
    .getExtension<WorktreeTasksApi>("worktree-tasks.worktree-tasks")
    .activate();
  await api.ready;
  return api;
}

export async function builtInGit(): Promise<{
  repositories: BuiltInRepository[];
  getRepository(uri: vscode.Uri): BuiltInRepository | null;
}> {
  const git = await vscode.extensions.getExtension("vscode.git").activate();
  await timeUntil(() => git.enabled);
  return git.getAPI(1);
}

/** The git extension's view of the open folder, once it has read it. */
export async function builtInRepository(): Promise<BuiltInRepository> {
  const git = await builtInGit();
  const find = (): BuiltInRepository | null => git.getRepository(vscode.Uri.file(openFolder()));
  await timeUntil(() => find()?.state.HEAD);
  return find();
}

/** Milliseconds from `start` until the condition holds. Both extensions are polled alike. */
export async function timeUntil(holds: () => unknown, start = performance.now()): Promise<number> {
  while (!holds()) {
    if (performance.now() - start > 180_000) throw new Error(`Never happened: ${holds}`);
    await sleep(2);
  }
  return performance.now() - start;
}
