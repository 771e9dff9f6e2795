export { runDueChores, startDueChores } from "./chores";
export { createForHook, removeForHook } from "./claude-hooks";
export { createReady } from "./create-ready";
export { isolate, type IsolatedRun } from "./isolate";
