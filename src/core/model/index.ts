export {
  areRivals,
  attemptsOf,
  isMerged,
  refuseIfAttempted,
  requireChosen,
  taskIdOf,
  taskWorkedOn,
} from "./attempts";
export {
  checkBranchFree,
  checkBranchName,
  checkBranchNotInUse,
  checkNameFree,
  checkNotOnRemote,
  checkPathFree,
} from "./availability";
export {
  countOnce,
  countUncommittedIfQuick,
  isReadable,
  statuses,
  warnUnknown,
  type Changes,
} from "./changes";
export { currentAgent, isAtWork, type Agent } from "./current-agent";
export type { Diagnosis, Leftover } from "./diagnosis";
export type { Health, WorktreeFacts } from "./facts";
export {
  currentCheckout,
  findLive,
  findRemoved,
  findWorktree,
  locateUsable,
  requireLinked,
  requireReadable,
  requireUsable,
  type UsableWorktree,
} from "./find";
export {
  isOutdated,
  lastMarkedInstall,
  lockAsItIs,
  packagesState,
  readInstalledLocks,
  writeInstalledLocks,
  type InstalledLock,
} from "./installed-locks";
export { warnOfUncommitted, warnOfUncommittedBlockers } from "./left-uncommitted";
export { get, list } from "./list";
export { lock, refuseIfLocked, unlock } from "./locking";
export {
  messageState,
  queuedMessages,
  receiptOf,
  unansweredMessages,
  type Message,
  type ReviewComment,
} from "./messages";
export {
  branchFor,
  checkName,
  firstFreeName,
  folderFor,
  nameFault,
  nameFromBranch,
  nameFromText,
} from "./names";
export { hasLiveTeammate, hasTeammate, markNoted } from "./notes";
export { openRepository } from "./open-repository";
export { notePullSource, pullSourceOf, remoteOfPull, type PullSource } from "./pull-source";
export {
  abandonOperation,
  beginOperation,
  eventOf,
  newOperation,
  recordByKey,
  recordOf,
  writeKey,
} from "./records";
export { followRemoteDefault, followRename } from "./remote-default";
export { logFolder, serverFailureFile, serverNames, type Server } from "./servers";
export { eventsToShow } from "./shown-events";
export { standOn, type StandsOn } from "./stands-on";
export {
  loginName,
  obstacleToEnter,
  obstacleToStart,
  requireStartable,
  type Starter,
} from "./start-rule";
export { KEY_FILE, readKey, surveyFor, surveyWorktrees } from "./survey";
export { targetBranches } from "./target-branches";
export {
  branchMeantBy,
  branchOfRef,
  defaultBranch,
  firstTarget,
  leadingCopy,
  readTargetRefs,
  standingOf,
  targetFinder,
  targetTips,
  USUAL_DEFAULTS,
} from "./target";
export {
  describeTask,
  describeTasks,
  findTask,
  taskOfWorktree,
  worktreeOfTask,
  type Task,
} from "./task";
export {
  changeTask,
  checkBindable,
  checkTaskFields,
  insertTask,
  markBound,
  markClaimed,
  markCompleted,
  markEdited,
  markReleased,
  markReopened,
  markStarted,
  refuseIfClaimed,
  type TaskFields,
} from "./transitions";
export { readOwner } from "./trash-owner";
export { refuseIfUnread } from "./unread-issue";
export { enter, environmentFor, keep, type KeepOptions } from "./visit";
export { folderOf, gitDirOf, isFolderOf, isReplaced, mayBeItsOwn } from "./whereabouts";
export {
  hasLiveRun,
  isUnderWay,
  type NeedsUser,
  type WorkRecord,
  type WorkState,
  type WorkView,
} from "./work";
export { describeWorktree, describeWorktrees, type Worktree } from "./worktree";
