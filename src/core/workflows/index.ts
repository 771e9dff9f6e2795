export { attendAgent } from "./attend-agent";
export { chooseAttempt, otherAttempts, undoChoice, type AttemptChoice } from "./choose-attempt";
export { runDueChores, startDueChores } from "./chores";
export { createForHook, removeForHook } from "./claude-hooks";
export { subagentResumes, subagentStopped } from "./claude-subagents";
export { compareAttempts, type AttemptReport } from "./compare-attempts";
export { createAndSetUp, createReady, type Readied } from "./create-ready";
export { delegate, waitForAgents } from "./delegate";
export { isolate, type IsolatedRun } from "./isolate";
export { mergeAndRemove } from "./merge-and-remove";
export { restoreAndFollow, type Restored } from "./restore";
export { sendFailure } from "./send-failure";
export {
  deliverQueued,
  sendComments,
  sendMessage,
  sendQueued,
  type SendOptions,
  type Sent,
} from "./send-message";
export { drop, prepare, status, type SpareStatus } from "./spare";
export { readyForAgent } from "./start-agent";
export { changeTaskAsLead, claimNextTask, claimTask, enterAndStart } from "./start-task";
export { undoUpdates, updateAllAndFollow, updateAndFollow, updateSeveral } from "./update";
export { guardRun } from "./work/after-kill";
export { workDetached } from "./work/detach";
export {
  markWorkNoticed,
  planWork,
  workNotice,
  type WorkPlan,
  type WorkRequest,
} from "./work/plan";
export { stopWork } from "./work/stop";
export type { TaskOutcome } from "./work/work-on-task";
export { workThrough, type WorkControls } from "./work/work-through";
