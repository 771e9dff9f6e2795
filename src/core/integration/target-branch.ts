import { listRefs } from "../git/refs";
import type { Repository } from "../repository";
import { invalid, type WtaskError } from "../shared/errors";
import { t } from "../shared/text";

/** The commit of the local branch that a worktree's work goes into. */
export async function tipOfTarget(repo: Repository, name: string, target: string): Promise<string> {
  const ref = `refs/heads/${target}`;
  const tip = (await listRefs(repo.git, ref)).find((candidate) => candidate.name === ref);
  if (!tip) throw noTarget(name, target);
  return tip.commit;
}

export function noTarget(name: string, target: string | null): WtaskError {
  return invalid(
    "no_target",
    target === null
      ? t('"{0}" has no target branch.', name)
      : t('There is no local branch "{0}".', target),
  );
}
