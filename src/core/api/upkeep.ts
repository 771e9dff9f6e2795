export {
  deleteBranch,
  deleteMergedBranch,
  planBranchDeletion,
  restoreBranch,
  type BranchDeletion,
} from "../branches";
export {
  clean,
  measureSizes,
  prune,
  surveyCleanup,
  sweep,
  type CleanupEntry,
  type CleanupResult,
  type PruneOptions,
  type RatedEntry,
  type SweepOptions,
} from "../cleanup";
export {
  breakLease,
  doctor,
  repair,
  type BrokenLease,
  type DoctorProblem,
  type DoctorReport,
  type RepairResult,
} from "../doctor";
export { checkIntegrated, fetchTargets, integratedStates, type IntegratedState } from "../merged";
export { gitDirOf, lock, unlock } from "../model";
export { checkRelocatable, move, nameProblem, rename, renameProblem } from "../move";
