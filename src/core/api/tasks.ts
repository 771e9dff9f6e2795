export type { Starter, Task, TaskFields } from "../model";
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
} from "../tasks";
