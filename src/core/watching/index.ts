export { follow, Follower, type FollowedRow, type FollowListeners } from "./follower";
