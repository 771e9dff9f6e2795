export { follow } from "./follower";
export type { FollowedRow, Follower, FollowListeners } from "./follower";
