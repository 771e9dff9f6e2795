export type { Starter, Task, TaskFields } from "../model";
export {
  add,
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
  unbind,
} from "../tasks";
export { claimTask as claim } from "../workflows";
