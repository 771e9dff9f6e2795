export {
  readEvents,
  type EventFields,
  type EventPage,
  type EventQuery,
  type LoggedEvent,
} from "./event-log";
export { stackFields } from "./fields/stacks";
export {
  answerKey,
  changeHostAnswers,
  readHostAnswers,
  type HostAnswers,
  type PullRequestState,
} from "./host-answers";
export {
  dropLease,
  leaseFolder,
  liveLeases,
  markStopped,
  takeLease,
  type HeldLease,
  type Lease,
} from "./leases";
export { isKeptByAnother, markOf, mayBeAnothers } from "./other-repository";
export {
  newTaskRecord,
  newWorktreeRecord,
  type Base,
  type Closeout,
  type Ledger,
  type TaskRecord,
  type WorktreeRecord,
} from "./schema";
export { Store, type Transaction } from "./store";
