export { execute, remove, type RemovalOptions, type RemovedWorktree } from "./execute";
export { pastLock, plan, verdict, type RemovalPlan } from "./plan";
export { compactTrash, emptyTrash, trash, trashDueAt, type TrashItem } from "./trash/care";
export { restore, type RestoredWorktree } from "./trash/restore";
export type { Finding, FindingKind, Verdict } from "./verdict/finding";
export { attend } from "./windows/attend";
export type { AttendingWindow, WindowAttendance } from "./windows/attend";
export { carryUnsaved, reopenUnsaved } from "./windows/unsaved-record";
export type { StrandedText, UnsavedEditor } from "./windows/unsaved-record";
