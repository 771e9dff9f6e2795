export { recoverMove } from "./move-steps";
export { checkRelocatable, move, nameProblem, rename, renameProblem } from "./move";
