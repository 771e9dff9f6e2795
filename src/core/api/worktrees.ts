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
  type Changes,
  type Health,
  type KeepOptions,
  type Worktree,
} from "../model";
export {
  readStates as states,
  readWorktreeStatus as status,
  type StateOptions,
  type WorktreeState,
} from "../state";
