import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { recoverCreation } from "../../../src/core/creation/recover-creation";
import { openRepository } from "../../../src/core/model/open-repository";
import { surveyWorktrees } from "../../../src/core/model/survey";
import { makeProject } from "../../support/manager";
import { eventually, git, itOnUnix, read, write } from "../../support/sandbox";
import { startWtask } from "../../support/wtask";

/** Kills a creation, and its git, as the checkout reaches `stopAt`. */
async function interrupted(stopAt: string, ...options: string[]) {
  const project = await makeProject({
    ".gitattributes": `${stopAt} filter=stop`,
    "web/a": "a",
    "web/b": "b",
    "web/c": "c",
    "api/a": "a",
  });
  const { main, manager } = project;
  await manager.tasks.add({ subject: "Fix" });
  git(main, "config", "filter.stop.smudge", `touch '${main}/reached'; sleep 60`);
  const { child, finished } = startWtask(main, ["create", "--task", "1", ...options], {
    detached: true,
  });
  await eventually(() => existsSync(join(main, "reached")));
  process.kill(-child.pid, "SIGKILL");
  await finished;
  git(main, "config", "--unset", "filter.stop.smudge");

  const repo = await openRepository(main, {});
  const facts = (await surveyWorktrees(repo))[1];
  assert.equal(facts.health, "partial");
  return { ...project, path: facts.path, recover: () => recoverCreation(repo, facts) };
}

describe("an interrupted creation", () => {
  itOnUnix("is finished around what the user has written since", async () => {
    const { manager, path, recover } = await interrupted("web/b");
    write(path, { "web/b": "mine", "notes.txt": "notes" });
    assert.deepEqual([await recover(), await recover()], ["finished", "finished"]);
    assert.equal(git(path, "status", "--porcelain"), " M web/b\n?? notes.txt");
    assert.deepEqual([read(path, "web/b"), read(path, "web/c")], ["mine", "c"]);
    const { health, task_id } = await manager.worktrees.get("fix");
    assert.deepEqual([health, task_id], ["ok", 1]);
  });

  itOnUnix("stays sparse", async () => {
    const { path, recover } = await interrupted("web/b", "--sparse", "web");
    await recover();
    assert.deepEqual(
      [git(path, "status", "--porcelain"), read(path, "web/b"), existsSync(join(path, "api"))],
      ["", "b", false],
    );
  });

  itOnUnix("is undone if its folder holds nothing", async () => {
    const { main, manager, path, recover } = await interrupted(".gitattributes");
    assert.equal(await recover(), "undone");
    assert.deepEqual([existsSync(path), git(main, "branch", "--list", "wt/*")], [false, ""]);
    assert.equal((await manager.worktrees.create({ taskId: 1 })).existed, false);
  });
});
