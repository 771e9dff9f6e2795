export { feedback, type Feedback } from "./feedback";
export {
  addIssueTask,
  agreeToIssue,
  heldIssue,
  inbox,
  isReference,
  lookUp,
  type HeldIssue,
} from "./issues";
export { openPullRequest, type OpenedPullRequest, type OpenOptions } from "./open";
export { current, refresh, refreshInBackground } from "./refresh";
