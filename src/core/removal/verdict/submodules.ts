import { join, relative } from "node:path";
import { findPausedCommand, readGitLink, readStatus, type Git } from "../../git";
import type { Repository } from "../../repository";
import {
  exists,
  isGitFolder,
  listIfPresent,
  readTextIfPresent,
  toRaw,
  toText,
  walkFolders,
} from "../../system";
import { listCommits } from "./git-state";

/** The repositories of submodules in a worktree's git folder: nested and deinitialised ones too. */
async function listModules(gitDir: string): Promise<string[]> {
  const modules: string[] = [];
  for await (const listing of walkFolders(toRaw(join(gitDir, "modules")))) {
    if (!isGitFolder(listing)) continue;
    modules.push(toText(listing.folder));
    listing.subfolders = listing.subfolders.filter((name) => name === "modules");
  }
  return modules;
}

/** What the repositories of its submodules hold that no other has, a line for each thing. */
export async function findSubmoduleHistory(
  repo: Repository,
  { path, gitDir }: { path: string; gitDir: string },
  checkedOut: readonly string[],
): Promise<string[]> {
  const names = new Map<string, string>();
  for (const module of await listModules(gitDir)) {
    names.set(join(module), relative(join(gitDir, "modules"), module));
  }
  for (const submodule of checkedOut) {
    names.set(readGitLink(join(path, submodule)) ?? join(path, submodule, ".git"), submodule);
  }
  const lines: string[] = [];
  for (const [module, name] of names) {
    const inMain = join(repo.commonDir, relative(gitDir, module));
    const twin = inMain !== module && exists(join(inMain, "HEAD")) ? inMain : null;
    for (const line of await findOwnHistory(repo.git, module, twin)) lines.push(`${name}: ${line}`);
  }
  return lines;
}

/** Whether a repository has more than a fresh clone would. One that cannot be read has. */
export async function holdsOwnWork(git: Git, checkout: string): Promise<boolean> {
  try {
    const [status, history] = await Promise.all([
      readStatus(git.inCheckout(checkout), { unreadable: true }),
      findOwnHistory(git, readGitLink(checkout) ?? join(checkout, ".git"), null),
    ]);
    return status.length + history.length > 0;
  } catch {
    return true;
  }
}

/** `twin` is the main checkout's repository of the same submodule. */
async function findOwnHistory(git: Git, gitDir: string, twin: string | null): Promise<string[]> {
  const twinTips = twin ? await inModule(git, twin).lines(["rev-parse", "--all", "HEAD"]) : [];
  // A submodule's commit that is on no branch of its remote is fetched by its id.
  const fetched = readTextIfPresent(join(gitDir, "FETCH_HEAD"))?.match(/^[0-9a-f]{40,}/gm) ?? [];
  const module = inModule(git, gitDir).withEnv(
    twin ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(twin, "objects")) } : {},
  );
  const elsewhere = [...twinTips, ...fetched].map((id) => `^${id}`);
  const [commits, paused] = await Promise.all([
    listCommits(module, elsewhere, ["--all", "--not", "--remotes"]),
    findPausedCommand(module),
  ]);
  return [
    ...commits,
    ...(paused ? [`git ${paused}`] : []),
    ...listIfPresent(join(gitDir, "worktrees")).map((id) => `git worktree ${id}`),
  ];
}

/** Its `core.worktree` may name a folder that is gone, which git would refuse. */
function inModule(git: Git, gitDir: string): Git {
  return git.inGitDir(gitDir).withEnv({ GIT_WORK_TREE: gitDir });
}
