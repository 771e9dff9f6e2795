export { apply, type Applied } from "./apply";
export type { CheckResult, Collision } from "./conflict-checker";
export { conflicts, ConflictWatcher, watchConflicts, type ConflictReport } from "./conflicts";
export {
  integrate,
  type IntegrateOptions,
  type Integration,
  type IntegrationReport,
} from "./integrate";
export { findIntegrationLeftovers, recoverIntegration } from "./operation";
export { push, type Pushed } from "./push";
export { changedFiles, compare, fileAt, readPatch, type ChangedFile, type Review } from "./review";
export type { Strategy } from "./strategies";
export { commitAll, type UncommittedChoice } from "./uncommitted";
export { unresolvedFiles } from "./unresolved";
export { updateFromTarget, type Update, type UpdateOptions } from "./update";
export { readVerificationState, verificationState, type VerificationState } from "./verification";
export { suggestVerify } from "./verify-suggestion";
export { verify, type Verified } from "./verify";
