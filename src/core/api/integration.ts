export { apply, type Applied } from "../integration/apply";
export type { CheckResult, Collision } from "../integration/conflict-checker";
export {
  conflicts,
  watchConflicts,
  type ConflictReport,
  type ConflictWatcher,
} from "../integration/conflicts";
export { integrate } from "../integration/integrate";
export type { IntegrateOptions, Integration, IntegrationReport } from "../integration/integrate";
export { push, type Pushed } from "../integration/push";
export {
  changedFiles,
  compare,
  fileAt,
  readPatch,
  type ChangedFile,
  type Review,
} from "../integration/review";
export type { Strategy } from "../integration/strategies";
export { commitAll, type UncommittedChoice } from "../integration/uncommitted";
export { unresolvedFiles } from "../integration/unresolved";
export { updateFromTarget, type Update, type UpdateOptions } from "../integration/update";
export {
  readVerificationState,
  verificationState,
  type VerificationState,
} from "../integration/verification";
export { verify, type Verified } from "../integration/verify";
export { suggestVerify } from "../integration/verify-suggestion";
