export { runDueChores, startDueChores } from "./chores";
export { createForHook, removeForHook } from "./claude-hooks";
export { createAndSetUp, createReady, type Readied } from "./create-ready";
export { isolate, type IsolatedRun } from "./isolate";
export { mergeAndRemove } from "./merge-and-remove";
export { readyForAgent } from "./start-agent";
