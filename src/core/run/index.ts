export {
  runCommands,
  setupFailed,
  stepFailed,
  teardownFailed,
  type CommandFailure,
  type CommandList,
} from "./command-list";
export {
  checkCommand,
  occupy,
  PREVIEW_LENGTH,
  runCommand,
  runHeld,
  verifiedPath,
  type Occupancy,
  type RunControls,
  type RunRequest,
} from "./command";
export { holdWorktree, type Held } from "./hold";
export { endLeftovers, isLeaseOf, markVariable, processesEndingWith } from "./leftovers";
export { appendLog, followLogs, readLogs, type Log } from "./logs";
export {
  holdsTemporaryFiles,
  releaseForsakenResources,
  releaseIdleResources,
  releaseResources,
} from "./resources";
export { keepServer } from "./servers/keep";
export { serve } from "./servers/serve";
export { endLeases, serverLeases, stop, stopIn } from "./stop";
export {
  keyOfPath,
  prepareForShell,
  variablesFor,
  variablesOf,
  worktreeVariables,
  type Variables,
} from "./variables";
export { POLL_MS, setupLease, waitForSetup } from "./waiting";
