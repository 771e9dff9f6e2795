export {
  addIssueTask,
  agreeToIssue,
  current,
  feedback,
  heldIssue,
  inbox,
  isReference,
  lookUp,
  openPullRequest,
  refresh,
  refreshInBackground,
  type Feedback,
  type HeldIssue,
  type OpenedPullRequest,
  type OpenOptions,
} from "../forge";
export type { PullRequestState } from "../store";
export {
  availableProject as available,
  takeHint,
  type HostItem,
  type HostLink,
  type HostProject,
  type Inbox,
} from "../hosts";
