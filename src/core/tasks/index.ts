export { claimedFolder, claimNext, completeClaim, releaseClaim } from "./claims";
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
} from "./tasks";
export { updateTask } from "./update-task";
