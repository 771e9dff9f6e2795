export type { NeedsUser, WorkState } from "../model";
export {
  guardRun as guard,
  markWorkNoticed as markNoticed,
  planWork as plan,
  stopWork as stop,
  workDetached as runDetached,
  workNotice as notice,
  workThrough as run,
  type TaskOutcome,
  type WorkControls,
  type WorkPlan,
  type WorkRequest,
} from "../workflows";
