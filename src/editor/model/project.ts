import { basename } from "node:path";
import * as vscode from "vscode";
import type {
  Changes,
  Follower,
  StatusEntry,
  Task,
  WorktreeManager,
  WorktreeState,
} from "../../core/manager";
import type { WtaskError } from "../../core/shared";
import { samePath } from "../../core/system";

/** One repository's state, as the trees, the status bar and the commands all read it. */
export class Project implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly filesChanged = new vscode.EventEmitter<string>();
  private readonly follower: Follower;
  private readonly owned: vscode.Disposable[] = [this.changed, this.filesChanged];
  private cachedRows: WorktreeRow[] | undefined;
  private viewVisible = false;

  readonly onDidChange = this.changed.event;
  /** A checkout's content changed, even if its status did not. Gives its path. */
  readonly onDidChangeFiles = this.filesChanged.event;

  /** `openCheckouts` are the tops of the checkouts that this window has folders in. */
  constructor(
    readonly manager: WorktreeManager,
    readonly openCheckouts: readonly string[],
  ) {
    this.follower = manager.watching.follow(
      {
        onChange: () => this.redraw(),
        onFilesChanged: (path) => this.filesChanged.fire(path),
      },
      { conflicts: true },
    );
    this.setVisible(false);
  }

  get name(): string {
    const { mainPath, commonDir } = this.manager.location;
    return basename(mainPath ?? commonDir);
  }

  /** The main checkout first; removed worktrees too. */
  get rows(): readonly WorktreeRow[] {
    this.cachedRows ??= this.buildRows();
    return this.cachedRows;
  }

  get tasks(): readonly Task[] {
    return this.follower.tasks();
  }

  /** The checkout of the window's first folder in this repository. */
  get current(): WorktreeRow | undefined {
    return this.rowAt(this.openCheckouts[0] ?? "");
  }

  get error(): WtaskError | null {
    return this.follower.error();
  }

  /** False until it is known. */
  get hasRemote(): boolean {
    return this.follower.hasRemote();
  }

  /** Whether the Worktrees view is in sight. Work for other rows than the window's own can wait for it. */
  get visible(): boolean {
    return this.viewVisible;
  }

  rowAt(path: string): WorktreeRow | undefined {
    return this.rows.find(
      ({ worktree }) => worktree.status !== "removed" && samePath(worktree.path, path),
    );
  }

  /** Reads the list and the ledger now, without waiting for their events. */
  async refresh(): Promise<void> {
    await this.follower.refresh();
    this.cachedRows = undefined;
  }

  /** Reads every status again too, for a disk whose file events do not arrive. */
  refreshAll(): Promise<void> {
    return this.follower.refreshAll();
  }

  async checkConflicts(): Promise<void> {
    await this.follower.checkConflicts();
    this.cachedRows = undefined;
  }

  /** For a pick, which cannot add an entry once `hasRemote` is known. */
  checkRemotes(): Promise<void> {
    return this.follower.checkRemotes();
  }

  async afterCommand(): Promise<void> {
    await this.refresh();
    if (this.manager.hasWritten) this.manager.startDueChores();
  }

  /** Tells the views that a row's notes have changed. */
  redraw(): void {
    this.cachedRows = undefined;
    this.changed.fire();
  }

  fileSaved(path: string): void {
    this.follower.hint(path);
  }

  setVisible(visible: boolean): void {
    this.viewVisible = visible;
    // In a worktree's window, the status bar warns of conflicts with all the others.
    const { mainPath } = this.manager.location;
    this.follower.setVisible(visible || this.openCheckouts.some((path) => path !== mainPath));
  }

  /** Disposes of it when the repository leaves the window. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.owned.push(disposable);
    return disposable;
  }

  dispose(): void {
    this.follower.dispose();
    for (const disposable of this.owned) disposable.dispose();
  }

  private buildRows(): WorktreeRow[] {
    const tasks = new Map(this.tasks.map((task) => [task.id, task]));
    return this.follower.rows().map(({ worktree, files, divergence }) => ({
      kind: "worktree",
      project: this,
      worktree,
      task: tasks.get(worktree.task_id ?? 0),
      files,
      divergence,
      deletedBranch: this.follower.hasDeletedBranch(worktree),
      current:
        worktree.status !== "removed" &&
        this.openCheckouts.some((path) => samePath(path, worktree.path)),
    }));
  }
}

export interface WorktreeRow {
  readonly kind: "worktree";
  readonly project: Project;
  readonly worktree: WorktreeState;
  readonly task: Task | undefined;
  /** Undefined until it is known, and null if it could not be read. */
  readonly files: readonly StatusEntry[] | null | undefined;
  readonly divergence: Omit<Changes, "files"> | null | undefined;
  /** It was removed and its branch deleted, and the branch can be restored. */
  readonly deletedBranch: boolean;
  /** One of this window's folders is in it. */
  readonly current: boolean;
}

export interface TaskRow {
  readonly kind: "task";
  readonly project: Project;
  readonly task: Task;
}
