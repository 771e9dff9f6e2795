export { create, type CreatedWorktree } from "./create";
export type { CreateRequest } from "./creation-plan";
export { isPullRequestAddress } from "./pull-request";
export { recoverCreation } from "./recover-creation";
export { startRefs, type StartRef } from "./start-refs";
export { describeOutsideFolders } from "./workspace-files";
