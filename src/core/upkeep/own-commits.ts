import { resolveCommit } from "../git/rev-parse";
import type { Git } from "../git/runner";
import type { BranchTip } from "./integrated";

/** Reflog entries that move a branch without making a commit. */
const ONLY_MOVES = /^(branch|reset|clone|fetch|rebase|pull.*\(finish\))\b|: fast-forward|^$/i;

/** Whether the tip is still where it started, on commits that are another branch's work. */
export function isAtForeignBase(tip: BranchTip): boolean {
  return tip.head === tip.base?.commit && !continuesItsBase(tip);
}

/** Tells, for a tip that the target contains, merged work from a branch that only followed along. */
export async function hasOwnCommits(
  git: Git,
  tip: BranchTip & { head: string },
  target: string,
): Promise<boolean> {
  const { head, branch, base } = tip;
  const format = ["--walk-reflogs", "--no-show-signature", "--format=%gs", "--ignore-missing"];
  const [moves, distance] = await Promise.all([
    branch === null ? [] : git.lines(["log", ...format, `refs/heads/${branch}`, "--"]),
    git.text(["rev-list", "--count", "--first-parent", target, `^${head}`, "--"]),
  ]);
  if (moves.some((move) => !ONLY_MOVES.test(move))) return true;
  // Off the target's own line, the tip can only have come in through a merge.
  if ((await resolveCommit(git, `${target}~${distance}`)) !== head) return true;
  const wholeStory = moves.at(-1)?.startsWith("branch: Created") ?? false;
  return !wholeStory && base !== null && base.commit !== head;
}

/** A worktree on an existing branch or a pull request starts with work of its own. */
export function continuesItsBase({ base, branch }: BranchTip): boolean {
  const ref = `/${base?.ref ?? ""}`;
  return ref.endsWith(`/${branch ?? ""}`) || /\/(pull|merge-requests)\/\d+/.test(ref);
}
