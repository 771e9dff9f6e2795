/** One disagreement between git, the disk and the ledger. */
export interface Diagnosis {
  code: string;
  message: string;
  worktree?: string;
  path?: string | null;
  /** What the user can do on the command line, where the choice is theirs. */
  hint?: string;
  /** Only what cannot lose work is done without asking. */
  fix?: (() => Promise<unknown>) | null;
}

/** What an area finds of its own that nothing needs any more. */
export type Leftover = Omit<Diagnosis, "code">;
