export { connect } from "./connect";
export type { HostApi, HostItem, HostLink, HostPullRequest, Inbox, ReviewThread } from "./host-api";
export { PROGRAMS } from "./known-hosts";
export { notePushed } from "./note-pushed";
export {
  availableProject,
  isSameProject,
  projectAt,
  requireForgeOn,
  requireRemotes,
  takeHint,
  usableRemotes,
  type HostProject,
  type Remotes,
} from "./project";
export { pullRequestHead } from "./pull-request-head";
