import { join } from "node:path";
import { PAUSE_FILES } from "../git";
import { TreeWatch } from "./tree-watch";

export interface GitFolderListeners {
  /** The worktrees, their heads, the branches, the ledger or the leases may have changed. */
  onListChanged(): void;
  /** The status of the checkout with this git folder may have changed; with null, of any. */
  onStatusChanged(gitDir: string | null): void;
}

// Paths from the common folder. Nothing that our own reading writes may match, or it would never end.
const RECORD = /^worktrees\/[^/]+/;
const WANTED =
  /^(|wtask(\/(leases|deleted-branches))?|refs(\/(heads|remotes)(\/.+)?)?|worktrees|reftable|info|modules(\/.+)?)$/;
const UNWANTED_IN_SUBMODULE = /^modules\/.+\/(objects\/(\w\w|pack)|lfs\/\w+|(logs\/)?refs\/tags)\b/;
const CHANGES_LIST =
  /^(|HEAD|gitdir|locked|wtask-key|config|packed-refs|worktrees|reftable(\/tables\.list)?|refs(\/(heads|remotes)(\/.+)?)?|wtask(\/(ledger.*\.json|(config|forge)\.json|(leases|deleted-branches)(\/.+)?))?)$/;
const CHANGES_OWN_STATUS =
  /^(|index|config\.worktree|info\/sparse-checkout|modules\/.+\/(index|HEAD|config|packed-refs|tables\.list|info\/exclude|refs\/heads\/.+))$/;
const CHANGES_EVERY_STATUS = /^(|config|info(\/(exclude|attributes))?)$/;

/** Follows git's and our own records. Call `extend` before each reading of the list. */
export class GitFolderWatch {
  private readonly tree: TreeWatch;

  constructor(
    private readonly commonDir: string,
    private readonly listeners: GitFolderListeners,
  ) {
    this.tree = new TreeWatch(commonDir, {
      wants: (folder) => isWanted(withinRecord(folder)),
      onEvent: (path) => this.notice(path),
    });
  }

  async extend(): Promise<void> {
    for (const folder of await this.tree.extend()) this.noticeStatus(folder);
  }

  /** Starts afresh at the next `extend`. */
  reset(): void {
    this.tree.drop("");
    this.tree.reconsider("");
  }

  close(): void {
    this.tree.close();
  }

  private notice(path: string): void {
    // Git reserves ".lock", but a branch may end in ".tmp".
    if (/\.lock$|^wtask\/.*\.tmp$/.test(path)) return;
    this.noticeStatus(path);
    const inner = withinRecord(path);
    // A new submodule's git folder needs watches, which come with the next list.
    if (
      CHANGES_LIST.test(inner) ||
      PAUSE_FILES.includes(inner) ||
      /^modules(\/[^.]+)?$/.test(inner)
    ) {
      this.listeners.onListChanged();
    }
  }

  private noticeStatus(path: string): void {
    if (CHANGES_EVERY_STATUS.test(path)) this.listeners.onStatusChanged(null);
    else if (CHANGES_OWN_STATUS.test(withinRecord(path))) {
      this.listeners.onStatusChanged(join(this.commonDir, RECORD.exec(path)?.[0] ?? ""));
    }
  }
}

/** A worktree's record is laid out like the common folder. */
function withinRecord(path: string): string {
  return RECORD.test(path) ? path.replace(RECORD, "").slice(1) : path;
}

function isWanted(folder: string): boolean {
  return WANTED.test(folder) && !UNWANTED_IN_SUBMODULE.test(folder);
}
