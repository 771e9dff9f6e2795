import assert from "node:assert/strict";
import type { WorktreeManager } from "../../src/core/manager";
import { makeProject } from "./manager";
import { commit, git, makeRepository, write } from "./sandbox";

export const STATUS = "AM staged.txt\n?? notes.txt";

/** A project with the worktree "fix", which has a task, a staged, a changed and an untracked file. */
export async function projectWithWork() {
  const project = await makeProject();
  const { path } = await project.manager.worktrees.create({
    name: "fix",
    newTask: { subject: "Fix it" },
  });
  write(path, { "staged.txt": "staged" });
  git(path, "add", "staged.txt");
  write(path, { "staged.txt": "changed", "notes.txt": "notes" });
  return { ...project, path };
}

export async function projectWithSubmodule() {
  const project = await makeProject();
  git(project.main, "submodule", "add", "--name", "named", makeRepository(), "libs/one");
  commit(project.main, {});
  const { path } = await project.manager.worktrees.create({ name: "fix" });
  git(path, "submodule", "update", "--init");
  write(path, { "libs/one/inner.txt": "inner" });
  return { ...project, path };
}

export async function assertSound(manager: WorktreeManager) {
  assert.deepEqual(await manager.upkeep.doctor(), { problems: [], fixed: [] });
}

export const namesOf = (items: { name: string }[]) => items.map(({ name }) => name);
