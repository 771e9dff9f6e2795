import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { cloneRepository, commit, git, makeRepository } from "../../support/sandbox";
import { temporaryFolder, write } from "../../support/sandbox";

const FILES = { "src/a.txt": "a\n" };

const works = (...args: string[]) => spawnSync("git", args, { stdio: "ignore" }).status === 0;

function origin() {
  const main = makeRepository(FILES);
  commit(main, { "src/later.txt": "later\n" });
  git(main, "config", "uploadpack.allowFilter", "true");
  return main;
}

function withSubmodule() {
  const parent = makeRepository(FILES);
  git(parent, "submodule", "add", origin(), "libs/inner");
  commit(parent, {});
  return parent;
}

function configured(key: string, value: string) {
  const main = makeRepository(FILES);
  git(main, "config", key, value);
  return main;
}

const cloned = (...options: string[]) => cloneRepository(pathToFileURL(origin()).href, ...options);

/** Each gives the folder to open, with `src/a.txt` on main, or null if this git cannot make it. */
export const LAYOUTS: Record<string, () => string | null> = {
  "no remote": () => makeRepository(FILES),
  bare: () => cloned("--bare"),
  "bare, in a project folder": () => {
    const project = join(temporaryFolder(), "project");
    mkdirSync(project);
    git(project, "clone", "--bare", origin(), ".bare");
    write(project, { ".git": "gitdir: ./.bare\n" });
    return project;
  },
  "a submodule": () => join(withSubmodule(), "libs", "inner"),
  "with a submodule": withSubmodule,
  "a separate git folder": () =>
    makeRepository(FILES, "app", `--separate-git-dir=${join(temporaryFolder(), "store")}`),
  reftable: () =>
    works("init", "--ref-format=reftable", temporaryFolder())
      ? makeRepository(FILES, "app", "--ref-format=reftable")
      : null,
  "relative links": () => configured("worktree.useRelativePaths", "true"),
  "a split index": () => configured("core.splitIndex", "true"),
  "converted line ends": () => configured("core.autocrlf", "true"),
  "SHA-256": () => makeRepository(FILES, "app", "--object-format=sha256"),
  shallow: () => cloned("--depth=1"),
  partial: () => cloned("--filter=blob:none"),
  "Git LFS": () => {
    if (!works("lfs", "version")) return null;
    const main = makeRepository(FILES);
    git(main, "lfs", "install", "--local");
    git(main, "lfs", "track", "*.txt");
    git(main, "add", "--renormalize", ".");
    commit(main, {});
    return main;
  },
  "spaces, Chinese and parentheses": () => makeRepository(FILES, "我的 app (v2) [x] & $co's"),
  "reached through a link": () => {
    const link = join(temporaryFolder(), "link");
    symlinkSync(dirname(makeRepository(FILES)), link, "junction");
    return join(link, "app");
  },
  "worktrees inside the main checkout": () => {
    const main = makeRepository(FILES);
    mkdirSync(join(main, ".worktrees"));
    return main;
  },
};
