export { listFolders } from "../checkout";
export {
  approve,
  missingVariables,
  pendingApproval,
  privateConfigFile,
  readConfig,
  updatePrivateConfig,
  type Config,
  type ConfigFile,
  type GuardedSettings,
  type PendingApproval,
} from "../config";
export { waitForSetup, worktreeVariables as variables, type Variables } from "../run";
export {
  answerSuggestion,
  cancelSetup as cancel,
  followSetup,
  init,
  installPackages,
  runSetup as run,
  startSetup as start,
  suggest,
  suggestIfQuick,
  describeSuggestion,
  type SetupOptions,
  type SetupResult,
  type SetupSuggestion,
} from "../setup";
