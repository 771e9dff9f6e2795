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
  obstacleToRemove,
  obstacleToVisit,
  release,
  remove,
  reopen,
  unbind,
  waitingFor,
} from "./tasks";
export { updateTask, type TaskUpdate } from "./update-task";
