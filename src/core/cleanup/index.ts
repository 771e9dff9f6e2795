export { clean, surveyCleanup, type RatedEntry } from "./clean";
export type { CleanupEntry, CleanupResult } from "./cleanup-entry";
export { prune, type PruneOptions } from "./prune";
export { measureSizes } from "./sizes";
export { sweep, type SweepOptions } from "./sweep";
