export {
  addAgent,
  available,
  choose,
  chooseUnattended,
  runTurn,
  type Turn,
  type TurnRequest,
  countImportable,
  editClaimedFile,
  faultOfAgent,
  globClaimedFiles,
  importHarness,
  installClaudeHooks,
  readClaimedFile,
  report,
  startAgent,
  startInTmux,
  whereAgentIs,
  writeClaimedFile,
  type AgentProgram,
  type ImportReport,
} from "../agents";
export type { Agent } from "../model";
export { ownCommand, type OwnCommand } from "../repository";
export { prepareForShell, runCommand, stop, verifiedPath, type RunControls } from "../run";
export { claimedFolder, completeClaim, releaseClaim } from "../tasks";
export { changeTaskAsLead as updateTask, claimNextTask as claimNext } from "../workflows";
