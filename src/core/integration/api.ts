export type { CheckResult, Collision } from "./conflict-checker";
export { conflicts, watchConflicts, type ConflictReport, type ConflictWatcher } from "./conflicts";
export { changedFiles, compare, fileAt, readPatch, type ChangedFile, type Review } from "./review";
export { readVerificationState, verificationState, type VerificationState } from "./verification";
