export { follow, type FollowedRow, type Follower, type FollowListeners } from "../watching";
