export {
  createAndSetUp,
  createForHook,
  createReady,
  isolate,
  mergeAndRemove,
  readyForAgent,
  removeForHook,
  type IsolatedRun,
  type Readied,
} from "../workflows";
