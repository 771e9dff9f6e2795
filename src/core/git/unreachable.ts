import { basename, dirname, join } from "node:path";
import { failed, hasErrorCode, t } from "../shared";
import { exists } from "../system";
import { damagedMetadata } from "./failures";
import { readGitLink } from "./worktree-links";

/** Git could not find the repository of `folder`. Returns the error that best says why. */
export function explainUnreachable(folder: string, error: unknown): unknown {
  let top = folder;
  while (!exists(join(top, ".git")) && dirname(top) !== top) top = dirname(top);
  if (hasErrorCode(error, "not_a_repository")) {
    if (top !== folder || !exists(join(top, ".git"))) return error;
    return damagedMetadata(t("git does not recognise {0}", join(top, ".git")));
  }
  const record = hasErrorCode(error, "damaged_metadata", "git_failed") && readGitLink(top);
  if (!record || basename(dirname(record)) !== "worktrees") return error;
  const commonDir = dirname(dirname(record));
  if (exists(join(commonDir, "HEAD"))) return error;
  return failed(
    "repository_not_visible",
    t(
      '{0} is a worktree of the repository in {1}, which is not visible here. In a container, mount that folder too, at the same path. If the repository has moved, run "wtask doctor --fix" in its new place.',
      top,
      commonDir,
    ),
    { details: { path: top, repository: commonDir } },
  );
}
