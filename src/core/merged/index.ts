export { changesOf, readGraph, type BranchTip } from "./branch-history";
export { fetchTargets } from "./fetch-targets";
export {
  checkIntegrated,
  integratedStates,
  unmergedCommits,
  type IntegratedState,
} from "./integrated";
export type { Lacking } from "./landed";
export { continuesItsBase } from "./own-commits";
export { unlandedWork } from "./unlanded";
