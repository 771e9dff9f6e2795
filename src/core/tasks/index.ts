export { adoptBlockers } from "./adopt-blockers";
export { blockerWork, hasCompleted, hasWorkOf, type BlockerWork } from "./blocker-work";
export { claimedFolder, claimNext, completeClaim, releaseClaim } from "./claims";
export { markTold, notePresence, takeNews } from "./news";
export { addNote, addTeammateNote } from "./notes";
export { heldBackFrom, strangersBelow } from "./strangers";
export {
  add,
  bind,
  claim,
  complete,
  edit,
  get,
  list,
  obstacle,
  obstacleToVisit,
  release,
  remove,
  reopen,
  unbind,
} from "./tasks";
export { updateTask, type TaskUpdate } from "./update-task";
