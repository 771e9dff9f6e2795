export { recoverMove } from "./move-steps";
export { move, nameProblem, rename } from "./move";
