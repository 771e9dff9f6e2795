/** The log that holds a worktree's unattended turns. No server can have this name. */
export const AGENT_LOG = "(agent)";
