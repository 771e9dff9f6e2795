import { shortRefName, type Ref } from "../git";
import { readTargetRefs, standingOf } from "../model";
import type { Repository } from "../repository";
import { invalid, refused, shellWord, t, type WtaskError } from "../shared";

/** What to do about a target that has diverged from its upstream: merge that first, or leave it out. */
export type DivergedChoice = "merge" | "local";

export interface LandingStart {
  /** The commit of the local branch. */
  from: string;
  /** The commit to build on: the upstream's, if that is ahead. */
  onto: string;
  /** The upstream, if the local branch gets commits from it. */
  upstream: Ref | null;
}

/** Where a landing on the local branch starts, so that its result can be pushed. */
export async function startOfLanding(
  repo: Repository,
  name: string,
  target: string,
  choice?: DivergedChoice,
): Promise<LandingStart> {
  const refs = (await readTargetRefs(repo, [target])).get(target) ?? [];
  const from = requireLocal(name, target, refs).commit;
  const { tip, diverged } = await standingOf(repo, refs);
  if (diverged && !choice) throw hasDiverged(target, shortRefName(diverged.name));
  if (diverged && choice === "merge") return { from, onto: from, upstream: diverged };
  const isAhead = tip && tip.commit !== from && choice !== "local";
  return isAhead ? { from, onto: tip.commit, upstream: tip } : { from, onto: from, upstream: null };
}

/** The commit of the local branch that a worktree's work goes into. */
export async function tipOfTarget(repo: Repository, name: string, target: string): Promise<string> {
  return (await startOfLanding(repo, name, target, "local")).from;
}

function requireLocal(name: string, target: string, [first]: readonly Ref[]): Ref {
  if (!first) throw noTarget(name, target);
  if (first.name === `refs/heads/${target}`) return first;
  const command = `git branch ${shellWord(target)} ${shellWord(shortRefName(first.name))}`;
  throw invalid(
    "no_target",
    t('There is no local branch "{0}". Make it with: {1}', target, command),
  );
}

function hasDiverged(target: string, upstream: string): WtaskError {
  return refused(
    "target_diverged",
    t(
      "{0} and {1} have diverged: each has commits that the other lacks. Work that is merged into {0} now cannot be pushed.",
      target,
      upstream,
    ),
    {
      hint: `Add --merge-upstream to merge ${upstream} first, or --local to merge without it.`,
      details: { target, upstream },
    },
  );
}

export function noTarget(name: string, target: string | null): WtaskError {
  return invalid(
    "no_target",
    target === null
      ? t('"{0}" has no target branch.', name)
      : t('There is no local branch "{0}".', target),
  );
}
