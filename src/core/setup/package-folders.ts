import { basename, join, posix } from "node:path";
import { PACKAGE_MANAGERS } from "../config";
import { listIgnoredEntries } from "../git";
import { lastMarkedInstall, readInstalledLocks } from "../model";
import type { Repository } from "../repository";
import { isPythonEnvironment, statOf, toRaw, walkFolders } from "../system";
import { readInstallTimes } from "./install-times";
import type { SetupInstall } from "./setup-installs";

/** The ignored folders that installs from these lock files write to. Each ends in a slash. */
export async function findPackageFolders(
  repo: Repository,
  top: string,
  locks: readonly string[],
): Promise<string[]> {
  const entries = await listIgnoredEntries(repo.git.inCheckout(top));
  const belongsTo = (entry: string, lock: string): boolean => {
    const folder = posix.dirname(lock);
    const language =
      PACKAGE_MANAGERS.find(({ files }) => files.includes(basename(lock)))?.language ?? "python";
    // A list of requirements is often kept in a folder of its own.
    if (language === "python") return isPythonEnvironment(join(top, entry));
    if (folder !== "." && !entry.startsWith(`${folder}/`)) return false;
    return (language === "js" ? /(^|\/)node_modules\/$/ : /(^|\/)vendor\/(bundle\/)?$/).test(entry);
  };
  return entries.filter((it) => it.endsWith("/") && locks.some((lock) => belongsTo(it, lock)));
}

/** Not a manager's own files, nor the caches that tools keep beside the packages. */
const IN_PACKAGE =
  /\/node_modules\/(\.prisma|[^./][^/]*)\/(?!(.*\/)?node_modules\/)|\/node_modules\/(?!\.(pnpm|modules|yarn|package)\b)[^/]+$|\/site-packages\/(?!.*\.pyc$)/;

/**
 * Whether setup went on to change the packages after installing them, as `prisma generate` does.
 * The install alone would undo that.
 */
export async function didSetupChangePackages(
  repo: Repository,
  checkout: { path: string; gitDir: string },
  commands: readonly string[],
  install: SetupInstall,
): Promise<boolean> {
  const isWhole = install.alone === install.command;
  const noted = readInstalledLocks(checkout).find(({ file }) => install.locks.includes(file));
  if (!noted?.at || (isWhole && commands.at(-1) === install.command)) return false;
  const since = isWhole ? noted.at : lastMarkedInstall(checkout.path, noted.file) || noted.at;
  const runs = readInstallTimes(checkout.gitDir).filter(({ end }) => end > since);
  const top = toRaw(checkout.path);
  for (const root of await findPackageFolders(repo, checkout.path, install.locks)) {
    for await (const { folder, files } of walkFolders(`${top}/${toRaw(root.slice(0, -1))}`)) {
      for (const file of files.filter((it) => it.isFile())) {
        const path = `${folder}/${file.name}`;
        if (!IN_PACKAGE.test(path.slice(top.length))) continue;
        const time = statOf(path)?.mtimeMs ?? 0;
        if (time > since && runs.some(({ start, end }) => start <= time && time < end)) return true;
      }
    }
  }
  return false;
}
