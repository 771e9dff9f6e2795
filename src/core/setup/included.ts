import { lstatSync, readdirSync, type Dirent, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { isInCone } from "../checkout";
import { worktreeRoot, type Config } from "../config";
import { listIgnoredEntries, listIgnoredFilesAt } from "../git";
import type { PrimaryCheckout, Repository } from "../repository";
import { t } from "../shared";
import { canonical, exists, ifPresent, isInside } from "../system";
import { compilePatterns, gitignoreMatcher, readIncludeFile, withPathSpellings } from "./patterns";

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
  link: boolean;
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
    given.length + globs.length > 0 ? listIgnoredEntries(git, signal) : [],
  ]);
  if (fixed.length + entries.length === 0) return [];

  const patterns = compilePatterns(given, globs);
  const isDisposable = gitignoreMatcher(config.disposable);
  const root = worktreeRoot(repo, config);
  const found = new Map<string, IncludedFile>();
  const add = (path: string, kind: Dirent | Stats, entry: string, disposable: boolean): void => {
    if (kind.isFile() || kind.isSymbolicLink())
      found.set(path, { path, link: kind.isSymbolicLink(), entry, disposable });
  };

  const visit = (
    path: string,
    kind: Dirent | Stats,
    entry: string,
    inDisposable: boolean,
  ): void => {
    if (!kind.isDirectory()) {
      if (isInCone(cone, path) && patterns.matches(path)) add(path, kind, entry, inDisposable);
      return;
    }
    const folder = join(mainPath, path);
    if (folder === root || config.symlink.includes(path) || !patterns.reach(path)) return;
    const disposable = inDisposable || isDisposable(`${path}/`);
    if (disposable && !inDisposable && !patterns.name(path)) return;
    const children = readFolder(repo, folder);
    if (children.some(({ name }) => name === ".git")) return;
    if (children.some(({ name }) => name === "pyvenv.cfg")) {
      if (patterns.matches(`${path}/`)) {
        repo.warn(
          t(
            "{0} was not copied: a copied Python environment still runs the original. Let setup make it.",
            path,
          ),
        );
      }
      return;
    }
    for (const child of children) visit(`${path}/${child.name}`, child, entry, disposable);
  };

  const kindOf = (path: string): Stats | null => ifPresent(() => lstatSync(join(mainPath, path)));
  for (const entry of entries) {
    const path = entry.replace(/\/$/, "");
    const kind = kindOf(path);
    if (kind) visit(path, kind, path, false);
  }
  for (const path of fixed) {
    const kind = kindOf(path);
    if (kind) add(path, kind, path, false);
  }
  return [...found.values()];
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
