import type { Task } from "../model";
import type { Repository } from "../repository";
import { printable, refused, shellWord, t, type WtaskError } from "../shared";
import type { RemovalPlan } from "./plan";
import { concernOf, type Finding, type FindingKind, type Verdict } from "./verdict/finding";

const MAX_LINES_OF_A_FINDING = 10;

/** Each finding's message, with the first of its paths and items below it. */
function listFindings(findings: readonly Finding[]): string {
  return findings
    .flatMap(({ kind, message, paths, items }) => {
      const all = kind === "in_use" ? [] : [...paths, ...items];
      const shown = all.slice(0, MAX_LINES_OF_A_FINDING).map(printable);
      if (all.length > shown.length) shown.push(t("and {0} more", all.length - shown.length));
      return [message, ...shown.map((line) => `    ${line}`)];
    })
    .join("\n");
}

export function removalBlocked(name: string, verdict: Verdict): WtaskError {
  const hints: Partial<Record<FindingKind, string>> = {
    locked: `wtask unlock ${shellWord(name)}`,
    in_use: `Let it finish or, if it ran on another machine and has ended: wtask lease break ${shellWord(name)}`,
    check_failed: "wtask doctor",
  };
  const message = t('"{0}" cannot be removed.\n{1}', name, listFindings(verdict.blocks));
  const hint = verdict.blocks.map(({ kind }) => hints[kind]).find(Boolean);
  return refused("removal_blocked", message, { hint, details: { verdict } });
}

export function workAtRisk(name: string, verdict: Verdict, findings: Finding[]): WtaskError {
  const list = listFindings(findings);
  const message =
    concernOf(findings) === "use"
      ? t('"{0}" was not removed, because it is still in use.\n{1}', name, list)
      : t('"{0}" was not removed, to protect work.\n{1}', name, list);
  return refused("work_at_risk", message, {
    hint: `To keep it: wtask keep ${shellWord(name)}\nTo move it to the trash all the same, add --discard`,
    details: { verdict },
  });
}

/** Heads a question about worktrees that each have something at risk. */
export function riskHeadline(
  _repo: Repository,
  plans: readonly Pick<RemovalPlan, "worktree" | "verdict">[],
): string {
  const [concern, other] = new Set(plans.map(({ verdict }) => concernOf(verdict.at_risk)));
  const [count, name] = [plans.length, plans[0]?.worktree.name ?? ""];
  if (other) return t("Check {0} worktrees before you remove them.", count);
  if (concern === "use") {
    return count === 1
      ? t('"{0}" is still in use.', name)
      : t("{0} worktrees are still in use.", count);
  }
  if (concern === "folder") {
    return count === 1
      ? t('The folder of "{0}" was not found.', name)
      : t("The folders of {0} worktrees were not found.", count);
  }
  return count === 1
    ? t('"{0}" has work that exists only there.', name)
    : t("{0} worktrees have work that exists only there.", count);
}

/** Moves a worktree to the trash with all that is at risk. Any unfinished task is pending again. */
export function discardCommand({
  name,
  task_id,
}: {
  name: string;
  task_id: number | null;
}): string {
  return `wtask remove ${shellWord(name)} --discard${task_id === null ? "" : " --release-task"}`;
}

export function taskUnfinished(name: string, { id, subject }: Task): WtaskError {
  const message = t('Task #{0} of "{1}" is not finished: {2}', id, name, subject);
  return refused("task_unfinished", message, {
    hint: "Add --complete-task, or --release-task to make it pending again",
    details: { task_id: id },
  });
}
