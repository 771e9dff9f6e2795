import { readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { linkSubmodule, readGitLink, writeGitLink } from "../../git";
import type { Repository } from "../../repository";
import {
  exists,
  isInside,
  readTextIfPresent,
  samePath,
  slashed,
  writeAtomically,
} from "../../system";
import type { Entry, Manifest } from "./entry";

/** The `.git` files of the worktree and its submodules that lead into its git folder. */
export function readLinks(top: string, gitDir: string, submodules: string[]): Manifest["links"] {
  return ["", ...submodules].flatMap((checkout) => {
    const target = readGitLink(join(top, checkout));
    if (!target || !isInside(gitDir, target)) return [];
    const text = readFileSync(join(top, checkout, ".git"), "utf8");
    return [{ checkout, git_dir: relative(gitDir, target), text }];
  });
}

/** Left alone, they would answer for the next worktree of the same name. */
export function breakLinks(entry: Entry, { links }: Manifest): void {
  for (const { checkout } of links) {
    const folder = join(entry.files, checkout);
    if (exists(folder)) writeGitLink(folder, `gitdir: ${slashed(join(entry.folder, "removed"))}\n`);
  }
}

/** Ties the folder, its git folder and its submodules together again, wherever they now are. */
export async function mendLinks(
  repo: Repository,
  manifest: Manifest,
  { path, gitDir }: { path: string; gitDir: string },
): Promise<void> {
  const unmoved = samePath(path, manifest.path) && samePath(gitDir, manifest.git_dir ?? "");
  for (const link of manifest.links) {
    const [checkout, target] = [join(path, link.checkout), join(gitDir, link.git_dir)];
    if (!exists(checkout)) continue;
    if (unmoved) writeGitLink(checkout, link.text);
    else if (link.checkout === "") writeGitLink(checkout, `gitdir: ${slashed(target)}\n`);
    else await linkSubmodule(repo.git, checkout, target);
  }
}

/** Makes git's record, still in the entry, name the places that it is about to have. */
export function readdress(entry: Entry, path: string, gitDir: string): void {
  const [file, link] = [join(entry.gitDir, "gitdir"), join(path, ".git")];
  if (samePath(resolve(gitDir, readTextIfPresent(file)?.trimEnd() ?? ""), link)) return;
  writeAtomically(file, `${slashed(link)}\n`, { mode: 0o666 });
}
