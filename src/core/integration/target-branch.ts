import { readTargetRefs } from "../model";
import type { Repository } from "../repository";
import { invalid, shellWord, t, type WtaskError } from "../shared";

/** The commit of the local branch that a worktree's work goes into. */
export async function tipOfTarget(repo: Repository, name: string, target: string): Promise<string> {
  const tip = (await readTargetRefs(repo, [target])).get(target)?.[0];
  if (!tip) throw noTarget(name, target);
  if (tip.name === `refs/heads/${target}`) return tip.commit;
  const copy = tip.name.slice("refs/remotes/".length);
  const command = `git branch ${shellWord(target)} ${shellWord(copy)}`;
  throw invalid(
    "no_target",
    t('There is no local branch "{0}". Make it with: {1}', target, command),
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
