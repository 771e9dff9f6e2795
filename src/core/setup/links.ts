import { statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { installsInto, isLinkedTo } from "../checkout";
import type { Config } from "../config";
import { excludePath, withoutIgnored } from "../git";
import type { Repository } from "../repository";
import { hasErrorCode, t } from "../shared";
import { canonical, ifPresent, isNeighbour, samePath } from "../system";
import { Destination } from "./destination";
import { linkNeighbour } from "./neighbours";
import { ownerOf } from "./owner";

/** Links the configured files and folders to the main checkout's. Returns those that it linked. */
export async function linkPaths(
  repo: Repository,
  mainPath: string,
  top: string,
  config: Config,
): Promise<string[]> {
  for (const path of config.symlink.filter(isNeighbour))
    linkNeighbour(repo, { mainPath, top, config }, path);
  const present = config.symlink.filter((path) => {
    if (isNeighbour(path)) return false;
    const real = isOwnPath(join(mainPath, path));
    if (!real)
      repo.warn(
        t("{0} was not linked: the main checkout has no such file or folder of its own.", path),
      );
    return real;
  });
  const notIgnored = await withoutIgnored(repo.primary.checkout?.git ?? repo.git, present);
  const destination = new Destination(mainPath, top);
  const linked: string[] = [];
  for (const path of present) {
    const [source, link] = [join(mainPath, path), join(top, path)];
    if (isLinkedTo(canonical(source), link) || !destination.hasSubmoduleOf(path)) continue;
    if (notIgnored.includes(path)) {
      repo.warn(t("{0} was not linked: git does not ignore it.", path));
    } else if (config.setup.some((command) => installsInto(source, command))) {
      repo.warn(t("{0} was not linked: setup would change the main checkout's.", path));
    } else if (destination.makeRoomFor(path)) {
      // An ignore rule that ends in a slash does not match a link, which could then be committed.
      const owner = ownerOf(repo, top, path);
      excludePath(owner.gitDir, path.slice(owner.prefix.length));
      if (!makeLink(source, link) && (await destination.copyFile(path)))
        repo.warn(t("{0} was copied: Windows links files only in Developer Mode.", path));
      linked.push(path);
    } else repo.warn(t("{0} was not linked: the worktree has something else in its place.", path));
  }
  return linked;
}

/** A file may itself be a link, as to a `.env` that is kept elsewhere. A folder may not. */
function isOwnPath(source: string): boolean {
  const stats = ifPresent(() => statSync(source));
  const real = stats?.isFile() ? dirname(source) : source;
  return Boolean(stats?.isFile() || stats?.isDirectory()) && samePath(canonical(real), real);
}

/** False if Windows does not let this user link a file. */
function makeLink(source: string, link: string): boolean {
  const isFile = statSync(source).isFile();
  try {
    symlinkSync(source, link, isFile ? "file" : "junction");
    return true;
  } catch (error) {
    if (isFile && process.platform === "win32" && hasErrorCode(error, "EPERM")) return false;
    throw error;
  }
}
