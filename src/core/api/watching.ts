export { follow } from "../watching/follower";
export type { FollowedRow, Follower, FollowListeners } from "../watching/follower";
