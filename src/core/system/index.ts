export { serversOfCaller } from "./caller";
export { capture } from "./capture";
export { describeCommand, describeStep, mayHoldSecret } from "./describe-command";
export { startDetachedScript, startOrphanScript, type Orphan } from "./detached";
export { nextTick } from "./disk-clock";
export { removeEmptyFolders } from "./empty-folders";
export {
  changedEnvironment,
  commandEnvironment,
  userEnvironment,
  type EnvironmentChanges,
} from "./environment";
export {
  deleteFile,
  ensureFolder,
  exists,
  ifPresent,
  listIfPresent,
  readIfPresent,
  readTextIfPresent,
  uniqueKey,
  writeAtomically,
} from "./files";
export { holderOf, holderSchema, livenessOf, thisProcess, type Holder } from "./holder";
export { launcherFolder, refreshLauncher, writeLauncher } from "./launcher";
export { answers, listenersOf, type Listener } from "./listeners";
export { free, readLock, withLock } from "./lock";
export { moveTree, settleMove, type TreeMove } from "./move-tree";
export { isEditorTerminal, issueTicket } from "./one-time-ticket";
export { openWith } from "./open-with";
export { passArguments, takeArguments } from "./passed-arguments";
export {
  canonical,
  foldersOf,
  isInside,
  isWindowsDevice,
  samePath,
  slashed,
  userFolder,
} from "./paths";
export type { CommandLine, ProcessOptions } from "./process-options";
export {
  argumentsOf,
  listWithFolders,
  readProcStat,
  type ProcessWithFolder,
} from "./process-table";
export {
  endStrays,
  endTree,
  findStrays,
  isOwnMark,
  markedEnvironment,
  MARKS_VARIABLE,
  ownedMark,
  sendSignal,
  signalTree,
  type ProcessTree,
  type Strays,
} from "./process-tree";
export { runProcess, type ProcessResult } from "./process";
export { findProgram } from "./programs";
export { foldersInstalledIn, isPythonEnvironment } from "./python-environment";
export {
  bytesOf,
  nulTerminated,
  parentOf,
  rawFields,
  toRaw,
  toText,
  type RawPath,
} from "./raw-path";
export { inScratchFolder, makeScratchFolder } from "./scratch-folder";
export { askSystemPatiently } from "./system-tool";
export { hasKeyboard, openKeyboard } from "./terminal-streams";
export {
  deleteTree,
  hashFile,
  haveSameContent,
  isBlob,
  isDenied,
  isGitFolder,
  isRepository,
  measureTree,
  statOf,
  walkFolders,
  type Listing,
} from "./tree";
export { isNeighbour, isPlainFolder, normalizeFolder } from "./user-folders";
export { inheritUserPlaces } from "./user-places";
