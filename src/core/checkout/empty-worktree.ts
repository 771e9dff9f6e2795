export interface EmptyWorktree {
  path: string;
  gitDir: string;
  commit: string;
  /** Sparse patterns are already in place. */
  sparse: boolean;
}
