export type { Starter, Task, TaskFields } from "../model";
export {
  boardOf as board,
  columnOfWorktree,
  type BoardCard,
  type BoardColumn,
  type NextStep,
} from "../state";
export {
  add,
  addNote,
  addTeammateNote,
  bind,
  complete,
  edit,
  get,
  list,
  notePresence,
  obstacle,
  obstacleToRemove,
  obstacleToVisit,
  release,
  remove,
  reopen,
  takeNews,
  unbind,
  waitingFor,
} from "../tasks";
export { claimTask as claim } from "../workflows";
