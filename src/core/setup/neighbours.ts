import { statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pullRequestRoot, worktreeRoot, type Config } from "../config";
import type { Repository } from "../repository";
import { hasErrorCode, t } from "../shared";
import { canonical, ifPresent, isInside, samePath } from "../system";

/**
 * Makes `../lib` lead from the checkout at `top` where it leads from the main checkout. The link
 * lies beside the worktrees and serves them all, so no removal touches it.
 */
export function linkNeighbour(
  repo: Repository,
  { mainPath, top, config }: { mainPath: string; top: string; config: Config },
  path: string,
): void {
  const [source, link] = [join(mainPath, path), join(top, path)];
  const leadsThere = (): boolean => samePath(canonical(link), canonical(source));
  if (!ifPresent(() => statSync(source))?.isDirectory()) {
    repo.warn(t("{0} was not linked: there is no folder {1}.", path, source));
    return;
  }
  if (leadsThere()) return;
  const roots = [worktreeRoot(repo, config), pullRequestRoot(repo, config)];
  if (!roots.some((root) => isInside(root, dirname(top)))) {
    repo.warn(t("{0} was not linked: {1} is not the folder for worktrees.", path, dirname(top)));
    return;
  }
  try {
    symlinkSync(source, link, "junction");
  } catch (error) {
    if (!hasErrorCode(error, "EEXIST")) throw error;
    if (!leadsThere()) repo.warn(t("{0} was not linked: {1} is something else.", path, link));
  }
}
