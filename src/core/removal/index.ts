export {
  execute,
  remove,
  removeWithoutTrace,
  type RemovalOptions,
  type RemovedWorktree,
} from "./execute";
export { hasLostFolder } from "./lost-folder";
export { pastLock, plan, verdict, type RemovalPlan } from "./plan";
export { findRemovalLeftovers, recoverRemoval } from "./recover";
export { discardCommand, removalBlocked, riskHeadline, workAtRisk } from "./refusals";
export { sortReplaceable } from "./replaceable/sort";
export type { TaskChoice } from "./task-fate";
export {
  compactTrash,
  emptyTrash,
  lastCopies,
  trash,
  trashChore,
  trashDueAt,
  type TrashItem,
} from "./trash/care";
export { isOwnPlace } from "./trash/place";
export { restore, type RestoredWorktree } from "./trash/restore";
export { checkTrash } from "./trash/settle";
export type { Finding, FindingKind, Verdict } from "./verdict/finding";
export { findUsers } from "./verdict/users";
export { attend, type AttendingWindow, type WindowAttendance } from "./windows/attend";
export {
  carryUnsaved,
  reopenUnsaved,
  type StrandedText,
  type UnsavedEditor,
} from "./windows/unsaved-record";
