import { lstatSync, readdirSync, type Dirent, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { isInCone } from "../checkout";
import { worktreeRoot, type Config } from "../config";
import { Git, listIgnoredEntries, listIgnoredFilesAt, readGitLink } from "../git";
import type { PrimaryCheckout, Repository } from "../repository";
import { t } from "../shared";
import { canonical, exists, ifPresent, isInside, readTextIfPresent } from "../system";
import { compilePatterns, gitignoreMatcher, readIncludeFile, withPathSpellings } from "./patterns";
import { listSubmodules } from "./submodules";

export interface IncludeRules {
  config: Config;
  /** More files to copy, as VS Code globs. */
  globs: readonly string[];
  /** The hooks folder, if each checkout has its own. */
  hooksFolder: string | null;
  /** The folders of a sparse checkout; none for a full one. */
  cone: readonly string[];
}

export interface IncludedFile {
  path: string;
  /** A folder is listed only if it is empty. */
  kind: "file" | "link" | "folder";
  /** The ignored file or folder that it was found in. */
  entry: string;
  disposable: boolean;
}

const AGENT_SETTINGS = ".claude/settings.local.json";

/** The main checkout's ignored files that belong in a new worktree. */
export async function findIncluded(
  repo: Repository,
  { path: mainPath, git }: PrimaryCheckout,
  { config, globs, hooksFolder, cone }: IncludeRules,
  signal?: AbortSignal,
): Promise<IncludedFile[]> {
  const given = withPathSpellings([...readIncludeFile(mainPath), ...config.include]);
  const always = [AGENT_SETTINGS, ...(hooksFolder ? [hooksFolder] : [])].filter(
    (path) =>
      exists(join(mainPath, path)) &&
      isInside(mainPath, canonical(join(mainPath, posix.dirname(path)))),
  );
  const [fixed, entries] = await Promise.all([
    listIgnoredFilesAt(git, always),
    given.length + globs.length > 0 ? listEntries(git, mainPath, signal) : [],
  ]);
  if (fixed.length + entries.length === 0) return [];

  const patterns = compilePatterns(given, globs);
  const isDisposable = gitignoreMatcher(config.disposable);
  const root = worktreeRoot(repo, config);
  const found = new Map<string, IncludedFile>();
  const add = (path: string, kind: Dirent | Stats, entry: string, disposable: boolean): void => {
    if (kind.isFile()) found.set(path, { path, kind: "file", entry, disposable });
    else if (kind.isSymbolicLink()) found.set(path, { path, kind: "link", entry, disposable });
  };

  // A checkout that keeps its git folder elsewhere would share its index and HEAD with the copy.
  const canBeCopied = (path: string, entry: string): boolean => {
    const link = join(mainPath, path, ".git");
    if (lstatSync(link).isDirectory()) return true;
    const gitDir = readGitLink(join(mainPath, path));
    const isRelative = gitDir && readTextIfPresent(link)?.startsWith("gitdir: ..");
    if (gitDir && isRelative && isInside(join(mainPath, entry), gitDir)) return true;
    if (!gitDir || !isInside(repo.commonDir, gitDir))
      repo.warn(t("{0} was not copied: it is a checkout whose git folder lies elsewhere.", path));
    return false;
  };

  const visit = (
    path: string,
    kind: Dirent | Stats,
    entry: string,
    { inDisposable, inWhole }: { inDisposable: boolean; inWhole: boolean },
  ): void => {
    if (config.symlink.includes(path)) return;
    if (!kind.isDirectory()) {
      if (isInCone(cone, path) && patterns.matches(path)) add(path, kind, entry, inDisposable);
      return;
    }
    const folder = join(mainPath, path);
    if (folder === root || !patterns.reach(path)) return;
    const disposable = inDisposable || isDisposable(`${path}/`);
    if (disposable && !inDisposable && !inWhole && !patterns.name(path)) return;
    // In a copy of a repository, these would claim the original's worktrees.
    if (path.endsWith("/.git/worktrees")) return;
    const whole = patterns.matches(`${path}/`);
    const children = readFolder(repo, folder);
    if (children.some(({ name }) => name === ".git") && !(whole && canBeCopied(path, entry)))
      return;
    if (children.some(({ name }) => name === "pyvenv.cfg")) {
      if (whole) {
        repo.warn(
          t(
            "{0} was not copied: a copied Python environment still runs the original. Let setup make it.",
            path,
          ),
        );
      }
      return;
    }
    if (children.length === 0 && whole && isInCone(cone, `${path}/.`))
      found.set(path, { path, kind: "folder", entry, disposable });
    const around = { inDisposable: disposable, inWhole: whole };
    for (const child of children) visit(`${path}/${child.name}`, child, entry, around);
  };

  const kindOf = (path: string): Stats | null => ifPresent(() => lstatSync(join(mainPath, path)));
  for (const entry of entries) {
    const path = entry.replace(/\/$/, "");
    const kind = kindOf(path);
    if (kind) visit(path, kind, path, { inDisposable: false, inWhole: false });
  }
  for (const path of fixed) {
    const kind = kindOf(path);
    if (kind) add(path, kind, path, false);
  }
  return [...found.values()];
}

/** What git ignores in a checkout, and in its submodules. */
async function listEntries(git: Git, top: string, signal?: AbortSignal): Promise<string[]> {
  const [own, submodules] = await Promise.all([
    listIgnoredEntries(git, signal),
    exists(join(top, ".gitmodules")) ? listSubmodules(git) : [],
  ]);
  const inner = submodules
    .filter(({ path }) => exists(join(top, path, ".git")))
    .map(async ({ path }) => {
      const folder = join(top, path);
      return (await listEntries(git.inCheckout(folder), folder, signal)).map(
        (it) => `${path}/${it}`,
      );
    });
  return [own, ...(await Promise.all(inner))].flat();
}

/** A container's data folder, owned by root, must not keep the other files from being copied. */
function readFolder(repo: Repository, folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    repo.warn(t("{0} cannot be read, so nothing was copied from it.", folder));
    return [];
  }
}
