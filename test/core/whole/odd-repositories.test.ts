import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { openManager } from "../../support/manager";
import { commit, git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { LAYOUTS } from "./layouts";
import { pictureOf } from "./picture";

describe("the whole life cycle", () => {
  for (const [title, make] of Object.entries(LAYOUTS)) {
    it(title, async function () {
      const folder = make();
      if (!folder) this.skip();
      await liveThrough(folder);
    });
  }

  it("no commit: tasks and listing work, and creation does after the first commit", async () => {
    const main = temporaryFolder();
    git(main, "init", "app");
    const { manager } = await openManager(join(main, "app"));
    const { id } = await manager.tasks.add({ subject: "Start" });
    const [only] = await manager.worktrees.states(await manager.worktrees.list());
    assert.deepEqual([only.head, only.changes], [null, { files: 0, ahead: 0, behind: 0 }]);
    assert.deepEqual((await manager.upkeep.doctor()).problems, []);
    assert.deepEqual((await manager.upkeep.clean()).removable, []);
    await rejectsWith(manager.worktrees.create({ taskId: id }), "no_commit");
    commit(only.path, {});
    assert.equal((await manager.worktrees.create({ taskId: id })).task_id, id);
  });
});

async function liveThrough(folder: string) {
  const { manager, warnings } = await openManager(folder);
  const { worktrees, removal, upkeep, integration, agents, spare, tasks, workflows } = manager;

  const first = await workflows.createReady({ newTask: { subject: "Fix" } });
  assert.equal(read(first.path, "src", "a.txt").trim(), "a");
  assert.deepEqual(await removal.verdict("fix"), {
    blocks: [],
    at_risk: [],
    noted: [],
    integrated: false,
  });

  // From inside a worktree, the same repository and the same root are found.
  const { manager: inside } = await openManager(join(first.path, "src"));
  assert.deepEqual(await inside.worktrees.list(), await worktrees.list());
  await spare.prepare();
  const second = await inside.workflows.createReady({ name: "rival" });
  assert.equal(dirname(second.path), dirname(first.path));
  assert.deepEqual(pictureOf(second.path), pictureOf(first.path));

  await worktrees.enter("fix");
  commit(first.path, { "src/a.txt": "fixed\n" });
  write(second.path, { "src/a.txt": "rival\n" });
  const { conflicts } = await integration.conflicts();
  assert.deepEqual(
    conflicts.map(({ files }) => files),
    [["src/a.txt"]],
  );
  const ran = await agents.runCommand("fix", { command: ["git", "add", "--all"] });
  assert.equal(ran.exitCode, 0);

  write(first.path, { "staged.md": "staged\n", ".env": "secret" });
  git(first.path, "add", "staged.md");
  const [{ changes }] = await worktrees.states([await worktrees.get("fix")]);
  assert.deepEqual(changes, { files: 1, ahead: 1, behind: 0 });
  const picture = pictureOf(first.path);
  await upkeep.rename("fix", "mended");
  await upkeep.move("mended", join(temporaryFolder(), "deeper", "moved"));
  await rejectsWith(removal.remove("mended", { task: "release" }), "work_at_risk");
  await removal.remove("mended", { task: "release", discard: true });
  await removal.compactTrash();
  git(folder, "gc", "--prune=now");
  const { path } = await removal.restore("mended");
  assert.deepEqual(pictureOf(path), picture);

  rmSync(join(path, ".env"));
  commit(path, {});
  assert.equal((await integration.integrate(["mended"], { strategy: "squash" })).error, null);
  assert.equal(git(folder, "show", "main:staged.md"), "staged");
  const { removed } = await upkeep.clean({ apply: true });
  assert.deepEqual(
    removed.map(({ name }) => name),
    ["mended"],
  );
  assert.equal(tasks.get(1).status, "completed");
  await upkeep.deleteBranch(await upkeep.planBranchDeletion("mended"));
  assert.deepEqual(await removal.emptyTrash(), []);

  const { mainPath } = manager.location;
  if (mainPath) assert.equal(git(mainPath, "status", "--porcelain"), "");
  assert.equal(read(second.path, "src", "a.txt"), "rival\n");
  assert.deepEqual((await upkeep.doctor()).problems, []);
  assert.deepEqual(warnings, []);
  git(folder, "fsck");
}
