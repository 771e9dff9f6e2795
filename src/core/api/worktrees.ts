export {
  create,
  describeOutsideFolders,
  startRefs,
  type CreatedWorktree,
  type CreateRequest,
  type StartRef,
} from "../creation";
export {
  countUncommittedIfQuick,
  defaultBranch,
  enter,
  environmentFor,
  get,
  keep,
  list,
  withChanges,
  type Changes,
  type Health,
  type KeepOptions,
  type Worktree,
  type WorktreeWithChanges,
} from "../model";
