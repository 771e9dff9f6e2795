export { addAgent, faultOfAgent } from "./add-agent";
export { ownAgentAtWork, refuseSecondAgent, report } from "./agent-state";
export { available, choose, chooseUnattended, lastAgentIn, type AgentProgram } from "./catalog";
export {
  editClaimedFile,
  globClaimedFiles,
  readClaimedFile,
  writeClaimedFile,
} from "./claimed-files";
export { installClaudeHooks, mayHoldSubagents } from "./claude-settings";
export { deleteComment, saveComment, whereItIsNow } from "./comments";
export { becomeCourier, hasCourier, type Courier } from "./courier";
export { refuseCancelledSetup } from "./engage";
export { commentFeedback, conflictFeedback, unresolvedFeedback, verifyFeedback } from "./feedback";
export { countImportable, importHarness, type ImportReport } from "./import";
export { listen, LOOK_AGAIN_MS } from "./listen";
export {
  addMessage,
  deliverMessages,
  hasMessages,
  queueAgain,
  takeMessages,
  waitingMessages,
} from "./messages";
export { startAgent, type StartOptions } from "./start";
export { startInTmux, whereAgentIs } from "./tmux";
export { runTurn, type Turn, type TurnRequest } from "./turn";
