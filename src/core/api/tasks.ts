export type { Starter, Task, TaskFields } from "../model";
export {
  add,
  addNote,
  addTeammateNote,
  bind,
  complete,
  edit,
  get,
  list,
  obstacle,
  obstacleToVisit,
  release,
  remove,
  reopen,
  takeNews,
  unbind,
} from "../tasks";
export { claimTask as claim } from "../workflows";
