export { readStates, type StateOptions } from "./read-states";
export { readWorktreeStatus } from "./status";
export { hasOwnWork, stateFrom, type WorktreeState } from "./worktree-state";
