export { claimedFolder, claimNext, completeClaim, releaseClaim } from "./claims";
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
export { updateTask } from "./update-task";
