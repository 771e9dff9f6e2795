export { addAgent, faultOfAgent } from "./add-agent";
export { report } from "./agent-state";
export { available, choose, chooseUnattended, type AgentProgram } from "./catalog";
export {
  editClaimedFile,
  globClaimedFiles,
  readClaimedFile,
  writeClaimedFile,
} from "./claimed-files";
export { installClaudeHooks } from "./claude-settings";
export { deleteComment, saveComment, unsentComments } from "./comments";
export { countImportable, importHarness, type ImportReport } from "./import";
export { takeMessages } from "./messages";
export { startAgent } from "./start";
export { startInTmux } from "./tmux";
export { runTurn, type Turn, type TurnRequest } from "./turn";
