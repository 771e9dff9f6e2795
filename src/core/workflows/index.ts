export { runDueChores, startDueChores } from "./chores";
export { createForHook, removeForHook } from "./claude-hooks";
export { createAndSetUp, createReady, type Readied } from "./create-ready";
export { isolate, type IsolatedRun } from "./isolate";
export { mergeAndRemove } from "./merge-and-remove";
export { restoreAndFollow, type Restored } from "./restore";
export { readyForAgent } from "./start-agent";
export { updateAndFollow } from "./update";
