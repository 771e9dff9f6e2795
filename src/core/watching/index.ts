export { watchConflicts } from "./conflict-watcher";
export { follow, Follower, type FollowedRow, type FollowListeners } from "./follower";
