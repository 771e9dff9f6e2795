export {
  createAndSetUp,
  createForHook,
  createReady,
  isolate,
  mergeAndRemove,
  readyForAgent,
  removeForHook,
  subagentResumes,
  subagentStopped,
  type IsolatedRun,
  type Readied,
} from "../workflows";
