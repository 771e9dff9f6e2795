export type { Task, TaskFields } from "../model";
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
} from "../tasks";
