import type * as vscode from "vscode";
import type { CheckResult, ConflictWatcher, Review } from "../../core/manager";
import type { Project, WorktreeRow } from "../model/project";
import { idOf, isLinked, isOwn, isWorkable } from "../model/rows";

const trackers = new WeakMap<Project, Tracker>();

export function track(project: Project): void {
  trackers.set(project, project.own(new Tracker(project)));
}

/** Undefined until the worktree has been checked. */
export function checkOf({ project, worktree }: WorktreeRow): CheckResult | undefined {
  return trackers.get(project)?.watcher.resultOf(worktree.path);
}

/** Checks even while nothing shows the result. */
export async function checkNow(row: WorktreeRow): Promise<CheckResult | undefined> {
  await trackers.get(row.project)?.checkNow();
  return checkOf(row);
}

export function changedFilesOf(row: WorktreeRow): Promise<Review> | undefined {
  return trackers.get(row.project)?.changedFiles(row);
}

/** Feeds one repository's changes to the conflict watcher, while a row or the status bar can show the result. */
class Tracker implements vscode.Disposable {
  readonly watcher: ConflictWatcher;
  private readonly reviews = new Map<string, { state: string; review: Promise<Review> }>();
  private readonly edited = new Set<string>();
  private checkedState = "";

  constructor(private readonly project: Project) {
    this.watcher = project.manager.integration.watchConflicts(() => project.redraw());
    project.own(project.onDidChange(() => this.update()));
    project.own(project.onDidChangeFiles((path) => this.filesChanged(path)));
  }

  /** The tree asks again for every expanded row on every change. */
  changedFiles(row: WorktreeRow): Promise<Review> {
    const { path } = row.worktree;
    const state = stateOf(row);
    const known = this.reviews.get(path);
    if (known?.state === state) return known.review;
    const review = this.project.manager.integration.changedFiles(idOf(row));
    this.reviews.set(path, { state, review });
    review.catch(() => this.reviews.delete(path));
    return review;
  }

  checkNow(): Promise<void> {
    this.checkedState = "";
    for (const { worktree } of this.unfollowed) this.edited.add(worktree.path);
    this.feedWatcher();
    return this.watcher.settled();
  }

  dispose(): void {
    this.watcher.dispose();
  }

  private get isShown(): boolean {
    return this.project.visible || this.project.rows.some(isOwn);
  }

  /** While nothing shows them, worktrees that change have no status, and their edits go unreported. */
  private get unfollowed(): WorktreeRow[] {
    return this.project.rows.filter((row) => isWorkable(row) && row.files === undefined);
  }

  private filesChanged(path: string): void {
    this.reviews.delete(path);
    this.edited.add(path);
    this.update();
  }

  private update(): void {
    const { unfollowed } = this;
    for (const { worktree } of unfollowed) {
      this.reviews.delete(worktree.path);
      this.edited.add(worktree.path);
    }
    // Once they are shown, their status is on its way.
    if (this.isShown && unfollowed.length === 0) this.feedWatcher();
  }

  private feedWatcher(): void {
    const rows = this.project.rows.filter(isLinked);
    const state = rows.map(stateOf).join("\n");
    if (state !== this.checkedState) this.watcher.update(rows);
    this.checkedState = state;
    for (const path of this.edited) this.watcher.filesChanged(path);
    this.edited.clear();
  }
}

function stateOf({ worktree, files, divergence }: WorktreeRow): string {
  const { name, path, head, target, health, busy_with } = worktree;
  return JSON.stringify([name, path, head, target, health, busy_with, files, divergence]);
}
