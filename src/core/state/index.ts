export { boardOf, type BoardCard } from "./board";
export type { BoardColumn, NextStep } from "./next-step";
export { readStates, type StateOptions } from "./read-states";
export { readWorktreeStatus } from "./status";
export { getWithParents, listWithParents } from "./with-parents";
export { columnOfWorktree } from "./worktree-column";
export { hasOwnWork, stateFrom, type WorktreeState } from "./worktree-state";
