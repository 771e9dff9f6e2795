import { statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installsInto, isLinkedTo } from "../checkout";
import type { Config } from "../config";
import { excludePath, withoutIgnored } from "../git";
import type { Repository } from "../repository";
import { t } from "../shared";
import { canonical, ifPresent, samePath } from "../system";
import { Destination } from "./destination";

/** Links the configured folders to the main checkout's. Returns those that it linked. */
export async function linkFolders(
  repo: Repository,
  mainPath: string,
  top: string,
  config: Config,
): Promise<string[]> {
  const present = config.symlink.filter((folder) => {
    const source = join(mainPath, folder);
    const real =
      samePath(canonical(source), source) && ifPresent(() => statSync(source))?.isDirectory();
    if (!real)
      repo.warn(t("{0} was not linked: the main checkout has no such folder of its own.", folder));
    return real;
  });
  const notIgnored = await withoutIgnored(repo.primary.checkout?.git ?? repo.git, present);
  const destination = new Destination(mainPath, top);
  const linked: string[] = [];
  for (const folder of present) {
    const [source, link] = [join(mainPath, folder), join(top, folder)];
    if (isLinkedTo(source, link)) continue;
    if (notIgnored.includes(folder)) {
      repo.warn(t("{0} was not linked: git does not ignore it.", folder));
    } else if (config.setup.some((command) => installsInto(source, command))) {
      repo.warn(t("{0} was not linked: setup would change the main checkout's.", folder));
    } else if (destination.makeRoomFor(folder)) {
      // An ignore rule that ends in a slash does not match a link, which could then be committed.
      excludePath(repo.commonDir, folder);
      symlinkSync(source, link, "junction");
      linked.push(folder);
    } else
      repo.warn(t("{0} was not linked: the worktree has something else in its place.", folder));
  }
  return linked;
}
