export { create, type CreatedWorktree } from "../creation/create";
export type { CreateRequest } from "../creation/creation-plan";
export { startRefs, type StartRef } from "../creation/start-refs";
export { describeOutsideFolders } from "../creation/workspace-files";
export {
  countUncommittedIfQuick,
  withChanges,
  type Changes,
  type WorktreeWithChanges,
} from "../model/changes";
export type { Health } from "../model/facts";
export { get, list } from "../model/list";
export { defaultBranch } from "../model/target";
export { enter, environmentFor, keep, type KeepOptions } from "../model/visit";
export type { Worktree } from "../model/worktree";
