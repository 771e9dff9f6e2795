import type { CreateRequest } from "../../../src/core/manager";
import { commit } from "../../support/sandbox";
import { node } from "../agents/support";
import { makeScenario } from "../integration/scenario";

export async function makeBlockers(main?: string) {
  const scenario = await makeScenario({ agents: { bot: node("") } }, main);
  const { tasks, worktrees } = scenario.manager;
  /** A task that waits for these, and its worktree. */
  const start = async (name: string, blockedBy: number[] = [], request: CreateRequest = {}) => {
    const { id } = await tasks.add({ subject: name, blockedBy });
    return worktrees.create({ ...request, name, taskId: id });
  };
  /** The same, completed with a commit of these files. */
  const done = async (name: string, files: Record<string, string>, blockedBy?: number[]) => {
    const worktree = await start(name, blockedBy);
    commit(worktree.path, files, name);
    await tasks.complete(worktree.task_id);
    return worktree;
  };
  /** "ui" of task 2, made before "api" of task 1 committed these files and was completed. */
  const early = async (files: Record<string, string>) => {
    const [api, ui] = [await start("api"), await start("ui", [1])];
    commit(api.path, files, "api");
    await tasks.complete(1);
    return ui;
  };
  const ownFiles = async (name: string) =>
    (await scenario.integration.changedFiles(name)).files.map(({ path }) => path).sort();
  return { ...scenario, start, done, early, ownFiles };
}
