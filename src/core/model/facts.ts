import type { GitWorktree } from "../git";
import type { OperationKind } from "../shared";
import type { WorktreeRecord } from "../store";

export type Health = "ok" | "missing" | "broken" | "partial";

/** What git, the disk and the ledger together say about one worktree, or the main checkout. */
export interface WorktreeFacts extends GitWorktree {
  name: string;
  main: boolean;
  health: Health;
  /** Git's record of it. Null once removed, or if git has forgotten it. */
  gitDir: string | null;
  /** The kind of operation that a live process is carrying out on it. */
  busyWith: OperationKind | null;
  /** For one that the ledger does not know, a blank record with the key "". */
  record: WorktreeRecord;
}
