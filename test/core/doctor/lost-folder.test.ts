import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { makeProject } from "../../support/manager";
import { wtaskJson } from "../../support/wtask";
import { assertSound, namesOf, projectWithWork } from "../../support/upkeep";

async function projectWithCleanWorktree() {
  const project = await makeProject();
  return { ...project, path: (await project.manager.worktrees.create({ name: "fix" })).path };
}

function empty(path: string) {
  rmSync(path, { recursive: true });
  mkdirSync(path);
}

describe("a worktree that was moved by hand", () => {
  it("is not removed, pruned or cleaned while its folder can be found", async () => {
    const { manager, main, path } = await projectWithCleanWorktree();
    commit(path, { "done.txt": "" });
    git(main, "merge", "wt/fix");
    renameSync(path, `${path}-b`);
    const removal = manager.removal.remove("fix", { discard: true });
    await rejectsWith(removal, "removal_blocked", /moved to .*fix-b/);
    assert.equal((await manager.upkeep.surveyCleanup())[0].standing, "blocked");
    assert.deepEqual((await manager.upkeep.clean({ apply: true })).removed, []);
    assert.deepEqual((await manager.upkeep.prune({ apply: true })).removed, []);
    assert.equal(git(`${path}-b`, "branch", "--show-current"), "wt/fix");
  });

  it("is asked about if its folder cannot be found, and stays if that turns up meanwhile", async () => {
    const { manager, path } = await projectWithCleanWorktree();
    const far = join(temporaryFolder(), "far");
    renameSync(path, far);
    await rejectsWith(manager.removal.remove("fix"), "work_at_risk", /If it was moved/);
    assert.equal((await manager.upkeep.surveyCleanup())[0].standing, "at_risk");
    const [plan] = await manager.removal.plan(["fix"]);
    renameSync(far, `${path}-b`);
    await rejectsWith(manager.removal.execute(plan, { discard: true }), "removal_blocked");
  });

  it("can be reconnected after it was pruned", async () => {
    const { manager, path } = await projectWithCleanWorktree();
    const far = join(temporaryFolder(), "far");
    write(path, { "notes.txt": "notes" });
    renameSync(path, far);
    assert.deepEqual(namesOf((await manager.upkeep.prune({ apply: true })).removed), ["fix"]);
    assert.equal((await manager.upkeep.repair(far)).repaired[0].path, far);
    assert.equal(git(far, "status", "--short", "--branch"), "## wt/fix\n?? notes.txt");
    await assertSound(manager);
  });

  it("is not said to be in a folder that is not its own", async () => {
    const { manager, main, path } = await projectWithCleanWorktree();
    const sound = await manager.worktrees.create({ name: "sound" });
    const other = await manager.worktrees.create({ name: "other" });
    const far = join(temporaryFolder(), "far");
    renameSync(other.path, far);
    empty(path);
    for (const wrong of [main, sound.path, far, path]) {
      await rejectsWith(manager.upkeep.repair(wrong, "fix"), "not_a_worktree");
    }
    await rejectsWith(manager.upkeep.repair(path), "not_a_worktree");
    assert.deepEqual(namesOf((await manager.upkeep.repair(far, "other")).repaired), ["other"]);
  });
});

describe("a worktree whose files are gone", () => {
  it("is pruned or removed if its folder was emptied, unless it is locked", async () => {
    const { manager, path } = await projectWithCleanWorktree();
    const second = await manager.worktrees.create({ name: "second" });
    [path, second.path].forEach(empty);
    await manager.upkeep.lock("second");
    assert.deepEqual(namesOf((await manager.upkeep.prune({ apply: true })).removed), ["fix"]);
    await rejectsWith(manager.removal.remove("second", { discard: true }), "removal_blocked");
    await manager.upkeep.unlock("second");
    await manager.removal.remove("second", { discard: true });
    await assertSound(manager);
  });

  it("is pruned without touching what else is in its place", async () => {
    const { manager, main, path } = await projectWithCleanWorktree();
    const second = await manager.worktrees.create({ name: "second" });
    git(main, "worktree", "remove", path);
    empty(second.path);
    git(second.path, "init");
    for (const folder of [path, second.path]) write(folder, { "other.txt": "other" });
    const { removed } = await manager.upkeep.prune({ apply: true });
    assert.deepEqual(namesOf(removed), ["fix", "second"]);
    await manager.removal.emptyTrash();
    assert.equal(read(path, "other.txt"), "other");
    assert.equal(git(second.path, "status", "--short"), "?? other.txt");
  });

  for (const [how, lose] of [
    ["deleted", (path: string) => rmSync(path, { recursive: true })],
    ["emptied", empty],
  ] as const) {
    it(`is given a command that works, if it was ${how} with staged files`, async () => {
      const { manager, main, path } = await projectWithWork();
      lose(path);
      const [{ reason }] = (await manager.upkeep.prune({ apply: true })).skipped;
      const [{ hint }] = (await manager.upkeep.doctor()).problems;
      const commandIn = (text: string) => /wtask (remove .*)$/.exec(text)?.[1];
      assert.ok(commandIn(reason), reason);
      assert.equal(commandIn(hint), commandIn(reason));
      await wtaskJson(main, ...commandIn(reason).split(" "));
      await assertSound(manager);
    });
  }
});
