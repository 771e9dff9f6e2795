export {
  add,
  bind,
  claim,
  complete,
  edit,
  get,
  list,
  release,
  remove,
  reopen,
  unbind,
} from "../tasks/tasks";
export type { Task } from "../model/task";
export type { TaskFields } from "../model/transitions";
