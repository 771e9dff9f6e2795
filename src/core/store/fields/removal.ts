/** What removal keeps on a worktree's record. Each field needs a default. */
export const removalFields = {};
