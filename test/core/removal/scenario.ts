import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import type { Finding, WorktreeManager } from "../../../src/core/manager";
import { openManager } from "../../support/manager";
import { commit, git, makeRepository } from "../../support/sandbox";

const FILES = {
  ".gitignore": ".env\nnode_modules/\nprivate/\ndist/\n*.local\n*.log\n",
  "a.txt": "one\n",
  "src/b.txt": "two\n",
  "docs/c.txt": "three\n",
};

export type Scene = Awaited<ReturnType<typeof makeScene>>;

/** A repository with the worktree `fix`. */
export async function makeScene(prepare?: (main: string) => unknown, ...init: string[]) {
  const main = makeRepository(FILES, "app", ...init);
  prepare?.(main);
  const { manager, warnings } = await openManager(main);
  const { path } = await manager.worktrees.create({ name: "fix" });
  const gitDir = git(path, "rev-parse", "--absolute-git-dir");
  return { main, manager, warnings, path, gitDir };
}

/** Gives `main` the submodule `lib`, which has the submodule `deep`. */
export function addSubmodules(main: string) {
  const lib = makeRepository({ "lib.txt": "lib\n" }, "lib");
  git(lib, "submodule", "add", makeRepository({ "deep.txt": "deep\n" }, "deep"), "deep");
  commit(lib, {});
  git(main, "submodule", "add", lib, "lib");
  commit(main, {});
  git(main, "submodule", "update", "--init", "--recursive");
}

/** For a command that is meant to stop halfway. */
export function gitStops(cwd: string, ...args: string[]) {
  assert.notEqual(spawnSync("git", args, { cwd }).status, 0, `git ${args.join(" ")} went through`);
}

/** The branch `side`, whose change to a.txt conflicts with the one made here in `path`. */
export function diverge(path: string) {
  git(path, "switch", "-c", "side");
  commit(path, { "a.txt": "side\n" }, "Side");
  commit(path, { "more.txt": "more\n" }, "More");
  git(path, "switch", "-");
  commit(path, { "a.txt": "ours\n" }, "Ours");
}

export function collectGarbage(main: string) {
  git(main, "reflog", "expire", "--expire=now", "--all");
  git(main, "gc", "--prune=now");
}

export function configure(main: string, settings: object) {
  fs.writeFileSync(join(main, ".git", "wtask", "config.json"), JSON.stringify(settings));
}

/** Every byte, mode and link below a folder, under names that need not be UTF-8. */
export function treeOf(folder: string, skip = /^$/, inside = "") {
  const tree: Record<string, string> = {};
  const at = (name: string) => Buffer.concat([Buffer.from(folder), Buffer.from(name, "latin1")]);
  for (const name of fs.readdirSync(at(inside), "latin1")) {
    const path = `${inside}/${name}`;
    if (skip.test(path)) continue;
    const stat = fs.lstatSync(at(path));
    if (stat.isDirectory()) Object.assign(tree, treeOf(folder, skip, path));
    const link = stat.isSymbolicLink() ? fs.readlinkSync(at(path)) : "";
    const content = stat.isFile() ? fs.readFileSync(at(path), "base64") : link;
    tree[path] = `${stat.mode.toString(8)} ${content}`;
  }
  return tree;
}

/** All that a user could tell about a worktree. It fails if git lacks an object that it names. */
export function stateOf(path: string, skip?: RegExp) {
  const ask = (...args: string[]) => git(path, "--no-optional-locks", ...args);
  const reached = ["--single-worktree", "--indexed-objects", "--glob=refs/worktree/*"];
  return {
    files: treeOf(path, skip),
    status: ask("status"),
    index: ask("ls-files", "-v", "--stage", "--resolve-undo"),
    reflog: ask("reflog", "--format=%H %gs"),
    objects:
      ask("rev-list", "--objects", "--walk-reflogs", "HEAD") +
      ask("rev-list", "--objects", ...reached),
    submodules: ask(
      "submodule",
      "foreach",
      "--recursive",
      "git log --all --format=%H; git status -s",
    ),
  };
}

export function summarize(findings: Finding[]) {
  return findings.map(({ kind, paths }) => [kind, ...paths].join(" "));
}

export async function entryOf(manager: WorktreeManager) {
  const [item] = await manager.removal.trash();
  return item.path;
}
