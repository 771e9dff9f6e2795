import * as vscode from "vscode";
import type { IntegratedState } from "../../core/manager";
import { t } from "../../core/shared";
import type { Editor, RowNote } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";

const REMOTE_REFS = [
  ["refs/remotes", "**"],
  ["reftable", "tables.list"],
] as const;

const trackers = new WeakMap<Project, MergedTracker>();

export function showMergedNotes(editor: Editor): void {
  editor.model.forEachProject((project) => {
    const tracker = new MergedTracker(project);
    trackers.set(project, tracker);
    const update = (): void => editor.inBackground(tracker.update());
    project.own(project.onDidChange(update));
    // A fetch moves only the remote's copy of the target, which changes no row.
    const commonDir = vscode.Uri.file(project.manager.location.commonDir);
    const recheck = (): void => editor.inBackground(checkMergedAgain(project));
    for (const [folder, files] of REMOTE_REFS) {
      const pattern = new vscode.RelativePattern(vscode.Uri.joinPath(commonDir, folder), files);
      const watcher = project.own(vscode.workspace.createFileSystemWatcher(pattern));
      for (const event of [watcher.onDidCreate, watcher.onDidChange]) project.own(event(recheck));
    }
    update();
  });
  editor.rowContributions.push({ notes: (row) => trackers.get(row.project)?.notesOf(row) ?? [] });
}

export async function checkMergedAgain(project: Project): Promise<void> {
  await trackers.get(project)?.update({ force: true });
}

/** Which of a repository's rows are merged. Asks only when a tip or a target has moved. */
class MergedTracker {
  private merged = new Map<string, IntegratedState>();
  private asked = "";
  private latest = Promise.resolve();

  constructor(private readonly project: Project) {}

  notesOf(row: WorktreeRow): RowNote[] {
    const state = this.merged.get(tipOf(row));
    return state ? [{ text: t("merged"), tooltip: explain(state) }] : [];
  }

  update({ force = false } = {}): Promise<void> {
    if (force) this.asked = "";
    const check = (): Promise<void> => this.check();
    this.latest = this.latest.then(check, check);
    return this.latest;
  }

  private async check(): Promise<void> {
    const { project } = this;
    if (!project.visible) return;
    const rows = project.rows.filter(isWorkable);
    const question = JSON.stringify(rows.map((row) => [tipOf(row), row.divergence]));
    if (question === this.asked) return;
    this.asked = question;
    const states = await project.manager.upkeep.integratedStates(rows.map((row) => row.worktree));
    const before = JSON.stringify([...this.merged]);
    this.merged = new Map(
      rows.flatMap((row, index) => {
        const state = states[index];
        return state?.state === "integrated" ? [[tipOf(row), state] as const] : [];
      }),
    );
    if (JSON.stringify([...this.merged]) !== before) project.redraw();
  }
}

/** A new commit takes the note away at once, before the next answer is in. */
function tipOf(row: WorktreeRow): string {
  const { head, target, status } = row.worktree;
  return JSON.stringify([idOf(row), head, target, status === "removed"]);
}

function explain({ how, into }: IntegratedState): string {
  const target = into ?? "";
  if (how === "squashed") return t("Its changes are in {0}, squashed", target);
  if (how === "rebased") return t("Its commits are in {0}, rebased or cherry-picked", target);
  return t("Merged into {0}", target);
}
