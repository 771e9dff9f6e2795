export {
  approve,
  pendingApproval,
  readApproved,
  type GuardedSettings,
  type PendingApproval,
} from "./approval";
export { inFolder } from "./cursor-setup";
export {
  configFileSchema,
  DEFAULT_CONFIG,
  TEAM_FILE,
  type Config,
  type ConfigFile,
} from "./definition";
export { isForgeOn } from "./forge-setting";
export { isInRoot } from "./in-root";
export { privateConfigFile, readLayers } from "./layers";
export { PACKAGE_MANAGERS, type PackageManager } from "./package-managers";
export { hideRoot, pullRequestRoot, repositoryName, worktreeRoot } from "./place";
export { expandPlaceholders, PORTS_PER_WORKTREE } from "./placeholders";
export { readConfig } from "./read-config";
export { readSettings, readUserText, repositoryFile } from "./settings-file";
export {
  approvedCommands,
  commandsToRun,
  isUntrusted,
  missingVariables,
  requireTrusted,
  requireVariables,
  warnIfWaiting,
} from "./trust";
export { updatePrivateConfig } from "./write-config";
