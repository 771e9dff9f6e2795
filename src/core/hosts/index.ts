export { pullRequestHead } from "./pull-request-head";
