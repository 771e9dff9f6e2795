export { addAgent, faultOfAgent } from "./add-agent";
export { report } from "./agent-state";
export { available, choose, type AgentProgram } from "./catalog";
export {
  editClaimedFile,
  globClaimedFiles,
  readClaimedFile,
  writeClaimedFile,
} from "./claimed-files";
export { installClaudeHooks } from "./claude-settings";
export { countImportable, importHarness, type ImportReport } from "./import";
export { startAgent } from "./start";
export { startInTmux } from "./tmux";
