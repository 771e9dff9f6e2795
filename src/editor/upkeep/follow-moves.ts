import { join } from "node:path";
import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { foldersIn, pathIn, replaceFolders } from "../model/folders";
import type { Project, WorktreeRow } from "../model/project";
import { isLinked, isUsable } from "../model/rows";
import { closeEditorsIn, unsavedEditorsIn, unsavedOthers } from "../removal/open-things";
import { reopenText } from "../removal/reopen";
import { someOf } from "../ui/labels";
import { ask } from "../ui/messages";

/** A worktree as last seen, with the parts of it that this window shows. */
interface Sighting {
  path: string;
  key: string | null;
  /** Tells which one it is while the ledger does not know it. */
  gitDir: string | null;
  folders: Map<vscode.WorkspaceFolder, string>;
  /** The workspace file or the only folder, if the window must open anew to follow. */
  whole: string | undefined;
}

/** Whoever moves, renames or repairs a worktree, this window goes along with its unsaved text. */
export function followMoves(editor: Editor, project: Project): void {
  const seen = new Map<string, Sighting>();
  const look = (): void => {
    const rows = project.rows.filter(isLinked);
    // Following ends this process, which may be the one that moves it.
    if (rows.some(({ worktree }) => worktree.busy_with === "move")) return;
    const paths = new Set(rows.map(({ worktree }) => worktree.path));
    const gone = [...seen.values()].filter(({ path }) => !paths.has(path));
    for (const row of rows.filter(isUsable)) {
      const { path, key } = row.worktree;
      if (!row.current && seen.get(path)?.key === key) continue;
      const now = sightingOf(row);
      seen.set(path, now);
      const before = gone.find((it) => (it.key ? it.key === key : it.gitDir === now.gitDir));
      if (!before) continue;
      seen.delete(before.path);
      void editor.guarded(() => follow(before, row));
    }
    // Git gives a record's name to the next worktree.
    for (const { path, key } of gone) if (!key) seen.delete(path);
  };
  project.own(project.onDidChange(look));
  look();
}

/** Worked out beforehand, while the links in these paths still resolve. */
function sightingOf({ project, worktree: { path, key } }: WorktreeRow): Sighting {
  const folders = new Map(foldersIn(path).map((it) => [it, pathIn(path, it.uri) ?? ""]));
  const { workspaceFile } = vscode.workspace;
  const whole = workspaceFile ? pathIn(path, workspaceFile) : [...folders.values()][0];
  return { path, key, gitDir: project.manager.upkeep.gitDirOf(path), folders, whole };
}

async function follow({ path, folders, whole }: Sighting, row: WorktreeRow): Promise<void> {
  const { project, worktree } = row;
  if (!(await saveOthersAs(path, row))) return;
  // Saved later, an editor would bring the old folder back.
  project.manager.removal.carryUnsaved(worktree.path, unsavedEditorsIn(path));
  await closeEditorsIn(path);
  const there = (part: string): vscode.Uri => vscode.Uri.file(join(worktree.path, part));
  if (whole !== undefined) {
    const options = { forceReuseWindow: true };
    await vscode.commands.executeCommand("vscode.openFolder", there(whole), options);
    return;
  }
  await reopenText(row);
  if (folders.size > 0) {
    replaceFolders(new Map([...folders].map(([folder, part]) => [folder, there(part)])));
  }
}

/** Only text can be carried along, and a save in place would land in the old folder. */
async function saveOthersAs(oldTop: string, { worktree }: WorktreeRow): Promise<boolean> {
  for (let left = unsavedOthers(oldTop); left.length > 0; left = unsavedOthers(oldTop)) {
    const question = t('"{0}" is now at {1}.', worktree.name, worktree.path);
    const names = left.map((uri) => vscode.workspace.asRelativePath(uri));
    const detail = t("Save {0} there, and this window follows.", someOf(names, 10));
    if (!(await ask(question, detail, t("Save As…")))) return false;
    for (const uri of left) await vscode.workspace.saveAs(uri);
  }
  return true;
}
