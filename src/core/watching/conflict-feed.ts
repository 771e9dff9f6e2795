import { isChecked, type CheckInput } from "../integration";
import { identityOf } from "../merged";
import type { Repository } from "../repository";
import { hasOwnWork } from "../state";
import { ConflictWatcher } from "./conflict-watcher";

type Row = CheckInput & { divergence: unknown };

/** Passes a follower's changes on to the conflict watcher, while something can show the result. */
export class ConflictFeed {
  readonly watcher: ConflictWatcher;
  private readonly edited = new Set<string>();
  private fedState = "";

  constructor(repo: Repository, onChange: () => void) {
    this.watcher = new ConflictWatcher(repo, onChange);
  }

  filesChanged(path: string): void {
    this.edited.add(path);
  }

  update(rows: readonly Row[], visible: boolean): void {
    // Once they are shown, their status is on its way.
    if (!this.noteUnfollowed(rows) && visible) this.feed(rows);
  }

  /** Checks even while nothing shows the result. */
  checkNow(rows: readonly Row[]): Promise<void> {
    this.fedState = "";
    this.noteUnfollowed(rows);
    this.feed(rows);
    return this.watcher.settled();
  }

  /** While nothing shows them, worktrees that change have no status, and their edits go unreported. */
  private noteUnfollowed(rows: readonly Row[]): boolean {
    const unfollowed = rows.filter((row) => hasOwnWork(row.worktree) && row.files === undefined);
    for (const { worktree } of unfollowed) this.edited.add(worktree.path);
    return unfollowed.length > 0;
  }

  private feed(rows: readonly Row[]): void {
    const state = JSON.stringify(
      rows
        .filter(({ worktree }) => isChecked(worktree))
        .map(({ worktree, files, divergence }) => [
          [worktree.name, worktree.path, worktree.target, worktree.health, worktree.busy_with],
          // A merged pull request is recorded after the fetch that brought it.
          identityOf(worktree),
          files,
          divergence,
        ]),
    );
    if (state !== this.fedState) this.watcher.update(rows);
    this.fedState = state;
    for (const path of this.edited) this.watcher.filesChanged(path);
    this.edited.clear();
  }
}
