export { divergences, uncommittedFiles, withChanges } from "./changes";
export type { Changes, WorktreeWithChanges } from "./changes";
export { create, type CreatedWorktree } from "./create";
export { get, list } from "./list";
export type { CreateRequest } from "./register";
export type { Health } from "./survey";
export { defaultBranch } from "./target";
export { enter, keep, type KeepOptions } from "./visit";
export type { Worktree } from "./worktree";
