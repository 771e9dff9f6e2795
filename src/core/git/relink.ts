import { rmSync } from "node:fs";
import { basename, join, relative, resolve, sep } from "node:path";
import { exists, listIfPresent, readTextIfPresent, slashed, writeAtomically } from "../system";
import { isTrue, readGitConfig } from "./config";
import type { GitRepository } from "./git-repository";
import { Git } from "./runner";
import { readGitLink } from "./worktree-links";

/**
 * Ties a folder and git's record of it together, and its submodules too. `git worktree repair`
 * skips submodules, and also rewrites the links of worktrees that it was not asked about.
 */
export async function relink(repo: GitRepository, path: string, gitDir: string): Promise<void> {
  // An older git ignores the setting. Only one that can read such links sets the extension too.
  const keys = "^(worktree\\.userelativepaths|extensions\\.relativeworktrees)$";
  const useRelative =
    [...(await readGitConfig(repo.git, keys)).values()].filter(isTrue).length === 2;
  const link = (from: string, to: string): string => slashed(useRelative ? relative(from, to) : to);
  writeLink(gitDir, "gitdir", link(gitDir, join(path, ".git")));
  writeLink(path, ".git", `gitdir: ${link(path, gitDir)}`);
  await relinkSubmodules(repo, path, gitDir);
}

async function relinkSubmodules(repo: GitRepository, path: string, gitDir: string): Promise<void> {
  if (!exists(join(gitDir, "modules"))) return;
  const entries = await repo.git.inCheckout(path).fields(["ls-files", "--stage", "-z"]);
  const marker = `${sep}${basename(gitDir)}${sep}modules${sep}`;
  for (const entry of entries.filter((it) => it.startsWith("160000 "))) {
    const checkout = resolve(path, entry.slice(entry.indexOf("\t") + 1));
    // The stale link still ends in the submodule's name, which need not be its path.
    const stale = readGitLink(checkout) ?? "";
    if (!stale.includes(marker)) continue;
    const moduleDir = join(
      gitDir,
      "modules",
      stale.slice(stale.lastIndexOf(marker) + marker.length),
    );
    if (!exists(join(moduleDir, "config"))) continue;
    await linkSubmodule(repo.git, checkout, moduleDir);
    await relinkSubmodules(repo, checkout, moduleDir);
  }
}

/** Makes a submodule's folder and its git folder name each other, wherever they now are. */
export async function linkSubmodule(git: Git, checkout: string, gitDir: string): Promise<void> {
  for (const file of ["config", "config.worktree"].map((name) => join(gitDir, name))) {
    if (!/^\s*worktree\s*=/m.test(readTextIfPresent(file) ?? "")) continue;
    await git.run([
      "config",
      "--file",
      file,
      "--",
      "core.worktree",
      slashed(relative(gitDir, checkout)),
    ]);
  }
  writeLink(checkout, ".git", `gitdir: ${slashed(relative(checkout, gitDir))}`);
}

function writeLink(folder: string, name: string, line: string): void {
  // The draft of an interrupted attempt would show as an untracked file.
  for (const entry of listIfPresent(folder)) {
    if (entry.replace(/\.[0-9a-f]{12}\.tmp$/, "/") === `${name}/`) rmSync(join(folder, entry));
  }
  const file = join(folder, name);
  if (readTextIfPresent(file) !== `${line}\n`) writeAtomically(file, `${line}\n`, { mode: 0o666 });
}
