export {
  follow,
  watchConflicts,
  type FollowedRow,
  type Follower,
  type FollowListeners,
} from "../watching";
