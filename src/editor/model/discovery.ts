import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { WorktreeManager, type Host } from "../../core/manager";
import { hasErrorCode, toWtaskError, type WtaskError } from "../../core/shared";
import { windowFolders } from "./folders";

export interface FoundRepository {
  manager: WorktreeManager;
  /** The tops of its checkouts that the window shows. */
  openCheckouts: string[];
}

export interface Discovery {
  repositories: FoundRepository[];
  /** Why a folder could not be opened, other than not being in a repository. */
  problem: WtaskError | null;
}

/** The repositories of the window's folders. A folder outside any is searched one level down, as VS Code does. */
export async function discoverRepositories(host: Host): Promise<Discovery> {
  const withGit = { ...host, gitPath: configuredGit() };
  let problem: WtaskError | null = null;
  const open = (folder: string): Promise<WorktreeManager[]> =>
    WorktreeManager.open(folder, withGit).then(
      (manager) => [manager],
      (error: unknown) => {
        if (!hasErrorCode(error, "not_a_repository", "folder_missing"))
          problem ??= toWtaskError(error);
        return [];
      },
    );
  const opened = await Promise.all(
    windowFolders().map(async (folder) => {
      const own = await open(folder);
      return own.length > 0 ? own : (await Promise.all(checkoutsIn(folder).map(open))).flat();
    }),
  );

  const byCommonDir = new Map<string, FoundRepository>();
  for (const manager of opened.flat()) {
    const { commonDir, currentPath } = manager.location;
    const found = byCommonDir.get(commonDir) ?? { manager, openCheckouts: [] };
    if (currentPath && !found.openCheckouts.includes(currentPath))
      found.openCheckouts.push(currentPath);
    byCommonDir.set(commonDir, found);
  }
  return { repositories: [...byCommonDir.values()], problem };
}

function checkoutsIn(folder: string): string[] {
  try {
    return readdirSync(folder)
      .map((name) => join(folder, name))
      .filter((child) => existsSync(join(child, ".git")));
  } catch {
    return [];
  }
}

/** The git that VS Code's own `git.path` setting names. */
function configuredGit(): string | undefined {
  const setting = vscode.workspace.getConfiguration("git").get<string | string[] | null>("path");
  return [setting ?? []].flat().find((path) => existsSync(path));
}
