export { apply, type Applied } from "./apply";
export {
  ConflictChecker,
  isChecked,
  type CheckInput,
  type CheckResult,
  type Collision,
} from "./conflict-checker";
export { checkAll, conflicts, type ConflictReport } from "./conflicts";
export { diffStat, type CountedFile } from "./diff-stat";
export {
  hasArrived,
  integrate,
  type IntegrateOptions,
  type Integration,
  type IntegrationReport,
  type QueueControls,
} from "./integrate";
export { findIntegrationLeftovers, recoverIntegration } from "./operation";
export { chooseRemote, push, type Pushed, type PushOptions } from "./push";
export { changedFiles, compare, fileAt, readPatch, type ChangedFile, type Review } from "./review";
export { createScratchCheckout, deleteScratchCheckout } from "./scratch-checkout";
export { bottomFirst } from "./stack-order";
export type { Strategy } from "./strategies";
export { tasksTakenBack } from "./taken-back";
export { commitAll, commitMerge, type UncommittedChoice } from "./uncommitted";
export { unresolvedFiles } from "./unresolved";
export { notUpdated, updateAll, type UpdateAllOptions, type UpdateResult } from "./update-all";
export { tipsForUpdate } from "./update-from";
export { recoverUpdate } from "./update-operation";
export { lastUpdated, undoUpdate } from "./update-undo";
export { updateFromPull, updateFromTarget, type Update, type UpdateOptions } from "./update";
export { contentOf, verificationState, type VerificationState } from "./verification";
export { suggestVerify } from "./verify-suggestion";
export { verify, verifyCommands, type Verified } from "./verify";
