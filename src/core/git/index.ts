export { addWorktree, type NewWorktree } from "./add-worktree";
export { BatchedMerges } from "./batched-merges";
export { readBranchSettings, returnBranchSettings, type BranchSettings } from "./branch-settings";
export { isTrue, mergeDrivers, pathSetting, readGitConfig } from "./config";
export { isCutShort } from "./cut-short";
export { diffChanges, SUBMODULE_MODE, type TreeChange, type TreeEntry } from "./diff-changes";
export { editIds, reversed, touchedFiles, type Span } from "./edits";
export { excludePath } from "./exclude";
export { fetchEnvironment } from "./fetch-refspec";
export { contains, forkPoint } from "./fork-point";
export type { GitRepository } from "./git-repository";
export { branchHeldBy, RETURN_NOTES } from "./held-branch";
export { findFilteredEdits, findFlaggedEdits } from "./hidden-edits";
export { listIgnoredEntries, listIgnoredFilesAt, withoutIgnored } from "./ignored-files";
export { independentCommits } from "./independent";
export { listIndex, parseEntry, type IndexEntry } from "./index-entries";
export {
  clearLeftLocks,
  explainLock,
  headLocks,
  locksIn,
  recordLocks,
  refLocks,
  statsOf,
  submoduleLocks,
} from "./left-locks";
export { withoutOtherCheckouts } from "./other-checkouts";
export { findPausedCommand, PAUSE_FILES } from "./paused";
export {
  deletePin,
  exposedName,
  hideExposedPins,
  isOnlyPinned,
  LASTING_REFS,
  listExposedPins,
  listPins,
  pinOf,
  readPin,
} from "./pins";
export { FETCH_REFS, fetchPullTip, listRemoteRefs } from "./pull-refs";
export { hideRecord, releaseRecord, shieldRecord } from "./record-guard";
export {
  createBranch,
  deleteRef,
  isValidBranchName,
  listRefs,
  shortRefName,
  updateRef,
  type Ref,
} from "./refs";
export { linkSubmodule, relink } from "./relink";
export {
  askDefaultBranch,
  fetchRemoteBranch,
  lastFetchedHint,
  trackingRef,
  type RemoteBranch,
} from "./remote-branch";
export { isReplaceable, replaceFiles, skipsNoFiles } from "./replace-files";
export { countDivergence, type Divergence } from "./rev-list";
export {
  locateRepository,
  readHead,
  resolveCommit,
  resolveRefName,
  type GitLocation,
} from "./rev-parse";
export { Git, type GitCall, type GitOptions, type GitResult, type GitSetup } from "./runner";
export {
  gitDirOf,
  requireHead,
  ScratchStore,
  stageEverything,
  withScratchStore,
  type Checkout,
  type ScratchOptions,
  type Snapshot,
} from "./scratch-store";
export {
  isSparse,
  mayHaveHook,
  parallelCheckout,
  readGitSettings,
  shareCryptKeys,
  type GitSettings,
} from "./settings";
export { waitForRemote } from "./slow-remote";
export { conflictedPaths, readStatus, type StatusEntry } from "./status";
export {
  throwawayCommit,
  treeOf,
  trialMerge,
  trialMerges,
  trialPick,
  type TrialMerge,
} from "./trial-merge";
export { explainUnreachable } from "./unreachable";
export { requireSupportedGit } from "./version";
export { webAddressOf } from "./web-address";
export {
  listRegistrations,
  readGitLink,
  readRegistration,
  writeGitLink,
  type Registration,
} from "./worktree-links";
export { listGitWorktrees, readGitWorktree, retryingRaces, type GitWorktree } from "./worktree";
