import type { Worktree } from "../core/manager";
import { ago } from "./format";

const REVIEWS = {
  approved: "approved",
  changes_requested: "changes requested",
  required: "review required",
  none: null,
};

/** The host's last answer with its age. Empty if it has never been asked. */
export function pullRequestWords({ pr, pr_unknown }: Worktree): string {
  if (!pr) return pr_unknown ? "unknown" : "";
  const isOpen = pr.state === "open" || pr.state === "draft";
  const words = [
    `#${pr.number} ${pr.state}`,
    isOpen && pr.checks !== "none" && `checks ${pr.checks}`,
    isOpen && REVIEWS[pr.review],
  ];
  const age = `${ago(pr.checked_at)}${pr_unknown ? "; asking again failed" : ""}`;
  return `${words.filter(Boolean).join(", ")} (${age})`;
}
