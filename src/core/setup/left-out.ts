import { posix } from "node:path";
import { isInCone, readCone } from "../checkout";
import { PACKAGE_MANAGERS } from "../config";
import { parseInstall } from "../packages";
import type { Repository } from "../repository";

/** The project's folder that this command only installs in, if a sparse worktree leaves it out. */
export async function folderLeftOut(
  repo: Repository,
  checkout: { path: string; gitDir: string },
  line: string,
): Promise<string | null> {
  const [, , entered = ".", call] = /^cd ("?)([^"&]+)\1 && (.+)$/.exec(line) ?? [];
  const isKnown = PACKAGE_MANAGERS.some(({ install }) => install === call);
  const folder = parseInstall(line)?.folder ?? (isKnown ? posix.normalize(entered) : ".");
  if (folder === "." || isInCone(await readCone(repo, checkout), posix.join(folder, "file")))
    return null;
  // A misspelt folder must still fail.
  const args = ["rev-parse", "--quiet", "--verify", `HEAD:${folder}`];
  return (await repo.git.inCheckout(checkout.path).text(args, { expect: [0, 1, 128] }))
    ? folder
    : null;
}
