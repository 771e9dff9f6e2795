export {
  create,
  describeOutsideFolders,
  isPullRequestAddress,
  startRefs,
  type CreatedWorktree,
  type CreateRequest,
  type StartRef,
} from "../creation";
export {
  countUncommittedIfQuick,
  defaultBranch,
  environmentFor,
  keep,
  type Changes,
  type Health,
  type KeepOptions,
  type Worktree,
} from "../model";
export {
  getWithParents as get,
  listWithParents as list,
  readStates as states,
  readWorktreeStatus as status,
  type StateOptions,
  type WorktreeState,
} from "../state";
export { enterAndStart as enter } from "../workflows";
export { isInRoot } from "../config";
