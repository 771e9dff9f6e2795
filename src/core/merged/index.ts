export { branchesApart } from "./apart";
export {
  changesOf,
  identityOf,
  readGraph,
  readMoves,
  unstacked,
  type BranchTip,
  type Tip,
} from "./branch-history";
export { combineWork, commitAsUser, type CombineConflict } from "./combine";
export { ownDivergences } from "./divergence";
export { fetchTargets } from "./fetch-targets";
export { heldBy } from "./footing";
export {
  checkIntegrated,
  integratedStates,
  unmergedCommits,
  type IntegratedState,
} from "./integrated";
export { keptHead } from "./kept-head";
export { findLanded, prepareLanded, type Lacking } from "./landed";
export { continuesItsBase, isAtForeignBase } from "./own-commits";
export { copiesOfTargets, Stacks, withParents, type Parent } from "./stacks";
export { rankCopies, unlandedWork } from "./unlanded";
