export {
  deleteBranch,
  deleteMergedBranch,
  planBranchDeletion,
  restoreBranch,
  type BranchDeletion,
} from "./delete-branch";
export {
  expireDeletedBranches,
  forgetDeleted,
  keptTip,
  listDeleted,
  notePinsHidden,
  type DeletedBranch,
} from "./deleted-branches";
export { deleteUntouchedBranch } from "./untouched-branch";
