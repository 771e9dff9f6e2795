export { runDueChores, startDueChores } from "./chores";
export { createForHook, removeForHook } from "./claude-hooks";
export { createAndSetUp, createReady, type Readied } from "./create-ready";
export { isolate, type IsolatedRun } from "./isolate";
export { mergeAndRemove } from "./merge-and-remove";
export { restoreAndFollow, type Restored } from "./restore";
export { readyForAgent } from "./start-agent";
export { changeTaskAsLead, claimNextTask, claimTask, enterAndStart } from "./start-task";
export { updateAndFollow } from "./update";
