import type { PullRequestState } from "../../core/manager";
import { now, t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";
import { dotted, relativeTime } from "../ui/labels";
import { FAILURE_ICON } from "../views/emphasis";

/** An older answer has missed a refresh, so the row itself gives its age. */
const FRESH_SECONDS = 150;

export function pullRequestNotes(row: WorktreeRow): RowNote[] {
  const { pr, pr_unknown, head } = row.worktree;
  if (!isLive(row)) return [];
  const problem = pr_unknown && t("The pull request could not be checked: {0}", pr_unknown);
  if (!pr) return problem ? [{ aside: t("pull request unknown"), tooltip: problem }] : [];

  const isOpen = pr.state === "open" || pr.state === "draft";
  const age = t("as of {0}", relativeTime(pr.checked_at));
  const isOld = !!problem || (pr.state !== "merged" && now() - pr.checked_at > FRESH_SECONDS);
  const facts = [stateOf(pr), isOpen && checksOf(pr), isOpen && reviewOf(pr)];
  const needsWork = isOpen && (pr.checks === "failed" || pr.review === "changes_requested");
  const lines = [
    dotted(...facts, isOpen && pr.checks === "none" && t("no checks"), age),
    pr.head !== head && t("The pull request is at another commit than this worktree."),
    problem,
  ];
  return [
    {
      text: dotted(...facts, isOld && age),
      tooltip: lines.filter(Boolean).join("\n"),
      icon: needsWork ? FAILURE_ICON : undefined,
      statusBar: needsWork ? "$(git-pull-request)$(error)" : undefined,
      flags: ["pullRequest", ...(isOpen ? ["underReview"] : []), ...(needsWork ? ["heldUp"] : [])],
    },
  ];
}

function stateOf({ number, state }: PullRequestState): string {
  return {
    draft: t("PR {0} draft", number),
    open: t("PR {0} open", number),
    merged: t("PR {0} merged", number),
    closed: t("PR {0} closed", number),
  }[state];
}

function checksOf({ checks }: PullRequestState): string | null {
  return {
    passed: t("checks passed"),
    failed: t("checks failed"),
    pending: t("checks running"),
    none: null,
  }[checks];
}

function reviewOf({ review }: PullRequestState): string | null {
  return {
    approved: t("approved"),
    changes_requested: t("changes requested"),
    required: t("review needed"),
    none: null,
  }[review];
}
