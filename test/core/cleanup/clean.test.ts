import assert from "node:assert/strict";
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { userFolder } from "../../../src/core/system/paths";
import { editLedger, makeProject, openManager } from "../../support/manager";
import { cloneRepository, commit, git, makeRepository } from "../../support/sandbox";
import { read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { assertSound, namesOf } from "../../support/upkeep";

describe("clean", () => {
  it("takes only our own merged worktrees with nothing at risk, and completes their tasks", async () => {
    const { main, manager } = await makeProject();
    const paths = { foreign: join(dirname(main), "foreign") };
    git(main, "worktree", "add", "-b", "wt/foreign", paths.foreign);
    for (const name of ["merged", "kept", "dirty", "locked", "unmerged", "fresh"]) {
      paths[name] = (await manager.worktrees.create({ name, newTask: { subject: name } })).path;
    }
    for (const name of ["merged", "kept", "dirty", "locked", "foreign", "unmerged"]) {
      commit(paths[name], { [`${name}.txt`]: name });
      if (name === "unmerged") continue;
      git(main, "merge", "--squash", `wt/${name}`);
      commit(main, {}, `Squash ${name}`);
    }
    write(paths["dirty"], { ".env": "SECRET=1" });
    await manager.worktrees.keep("kept");
    await manager.upkeep.lock("locked");

    const standings = (await manager.upkeep.surveyCleanup()).map((it) => [it.name, it.standing]);
    assert.deepEqual(Object.fromEntries(standings), {
      merged: "finished",
      kept: "finished",
      dirty: "at_risk",
      locked: "blocked",
      foreign: "safe",
      unmerged: "safe",
      fresh: "safe",
    });
    assert.deepEqual((await manager.upkeep.clean()).removed, []);
    const { removed } = await manager.upkeep.clean({ apply: true });
    assert.deepEqual(namesOf(removed).sort(), ["kept", "merged"]);
    const gone = Object.keys(paths).filter((name) => !existsSync(paths[name]));
    assert.deepEqual(gone, ["merged", "kept"]);
    assert.equal((await manager.tasks.get(1)).status, "completed");
    assert.ok(git(main, "rev-parse", "wt/merged"));
  });

  it("leaves a claimed task's worktree, one kept with a reason and the current one", async () => {
    const { main, manager } = await makeProject();
    const paths: Record<string, string> = {};
    for (const name of ["done", "claimed", "kept", "here"]) {
      paths[name] = (await manager.worktrees.create({ name, newTask: { subject: name } })).path;
      commit(paths[name], { [`${name}.txt`]: name });
      git(main, "merge", `wt/${name}`);
    }
    await manager.tasks.claim(2, "ann");
    await manager.worktrees.keep("kept", { reason: "For the demo" });
    const { upkeep } = (await openManager(paths.here)).manager;
    const { removed, skipped } = await upkeep.clean({ apply: true });
    assert.deepEqual(
      Object.fromEntries([...removed, ...skipped].map(({ name, reason }) => [name, reason])),
      {
        done: 'Merged into main. Removing it completes task #1 "done".',
        claimed: "Merged into main, but ann has claimed task #2.",
        kept: "Merged into main, but it is kept: For the demo",
        here: "Merged into main, but you are in it.",
      },
    );
    assert.deepEqual(namesOf(removed), ["done"]);
    assert.deepEqual(
      manager.tasks.list().map(({ status }) => status),
      ["completed", "in_progress", "pending", "pending"],
    );
  });

  it("leaves a merged worktree for as long as a window has it open", async () => {
    const { main, manager } = await makeProject();
    const { path } = await manager.worktrees.create({ name: "open" });
    commit(path, { "open.txt": "" });
    git(main, "merge", "wt/open");
    const window = manager.removal.attend(path, {
      label: "a window",
      place: path,
      unsavedEditors: () => [],
      shells: async () => [],
      vacate: async () => undefined,
      onVacated: () => undefined,
    });
    const { skipped } = await manager.upkeep.clean({ apply: true });
    window.dispose();
    assert.deepEqual(
      [skipped.map(({ reason }) => reason), existsSync(path)],
      [["Merged into main, but it is open in a window."], true],
    );
    assert.deepEqual(namesOf((await manager.upkeep.clean({ apply: true })).removed), ["open"]);
  });

  it("keeps the branch of a removed worktree whose work is not merged", async () => {
    const { main, manager } = await makeProject();
    const tip = commit((await manager.worktrees.create({ name: "open" })).path, { "open.txt": "" });
    assert.equal(
      await manager.upkeep.deleteMergedBranch(await manager.removal.remove("open")),
      null,
    );
    assert.equal(git(main, "rev-parse", "wt/open"), tip);
  });

  it("leaves one that is claimed, kept or given a commit while the others go", async () => {
    const { main, manager } = await makeProject();
    const paths: Record<string, string> = {};
    for (const name of ["claimed", "kept", "continued"]) {
      paths[name] = (await manager.worktrees.create({ name, newTask: { subject: name } })).path;
      commit(paths[name], { [`${name}.txt`]: name });
      git(main, "merge", `wt/${name}`);
    }
    const onProgress = (text: string) => {
      if (text.includes("continued")) commit(paths.continued, { "more.txt": "" });
      editLedger(main, ({ tasks, worktrees }) => {
        tasks[0].owner = "ann";
        worktrees[1].status = "kept";
        worktrees[1].closeout = { action: "keep", reason: "Wait", at: 1 };
      });
    };
    const { removable, removed } = await manager.upkeep.clean({ apply: true }, { onProgress });
    assert.deepEqual([removable.length, removed], [3, []]);
  });

  it("never takes the worktree of the default branch", async () => {
    const bare = cloneRepository(makeRepository(), "--bare");
    const { manager } = await openManager(bare);
    const { path } = await manager.worktrees.create({ name: "main", branch: "main" });
    commit(path, { "a.txt": "" });
    assert.deepEqual((await manager.upkeep.clean({ apply: true })).removable, []);
  });

  it("sees a merge on the remote after a fetch, which moves no local branch", async () => {
    const origin = makeRepository();
    const main = cloneRepository(origin);
    const { manager } = await openManager(main);
    const { path } = await manager.worktrees.create({ name: "fix" });
    commit(path, { "a.txt": "fixed" });
    commit(origin, { "a.txt": "fixed" }, "Squashed");
    const branches = git(main, "for-each-ref", "refs/heads");
    assert.deepEqual((await manager.upkeep.clean()).removable, []);
    assert.deepEqual(await manager.upkeep.fetchTargets(), ["origin/main"]);
    assert.equal((await manager.upkeep.clean()).removable[0].reason, "Merged into origin/main.");
    assert.equal(git(main, "for-each-ref", "refs/heads"), branches);
    rmSync(origin, { recursive: true });
    await rejectsWith(manager.upkeep.fetchTargets(), "git_failed");
  });
});

describe("sweep", () => {
  it("takes only idle temporary worktrees that hold nothing", async () => {
    const { main, manager } = await makeProject({ ".gitignore": "*.log\nnode_modules/\n" });
    const create = async (name: string, more = {}) =>
      (await manager.worktrees.create({ name, ephemeral: true, ...more })).path;
    write(await create("idle"), { "node_modules/.cache/a": "" });
    write(await create("logged"), { "run.log": "output" });
    write(await create("dirty"), { "new.txt": "" });
    commit(await create("committed"), { "new.txt": "" });
    await create("tasked", { newTask: { subject: "Open" } });
    await create("lasting", { ephemeral: false });
    for (const name of ["kept", "entered"]) await create(name);
    await manager.worktrees.keep("kept");
    assert.deepEqual((await manager.upkeep.sweep()).removable, []);

    editLedger(main, ({ worktrees }) => worktrees.forEach((it) => (it.created_at -= 31 * 86_400)));
    await manager.worktrees.enter("entered");
    const preview = await manager.upkeep.sweep({ dryRun: true });
    assert.deepEqual([namesOf(preview.removable), preview.removed], [["idle"], []]);
    assert.deepEqual(namesOf((await manager.upkeep.sweep()).removed), ["idle"]);
    assert.equal(git(main, "branch", "--list", "wt/idle"), "");
    const { removed } = await manager.upkeep.sweep({ olderThanDays: 0 });
    assert.deepEqual(namesOf(removed), ["entered"]);

    assert.equal((await manager.removal.restore("idle")).branch, "wt/idle");
    assert.deepEqual((await manager.upkeep.sweep()).removed, [], "a restore counts as use");
  });
});

describe("prune", () => {
  it("unregisters what is missing, but not what is locked or has only moved", async () => {
    const { main, manager } = await makeProject();
    const create = async (name: string) =>
      (await manager.worktrees.create({ name, newTask: { subject: name } })).path;
    rmSync(await create("gone"), { recursive: true });
    const [unplugged, moved] = [await create("unplugged"), await create("moved")];
    await manager.upkeep.lock("unplugged");
    const disk = join(temporaryFolder(), "disk");
    renameSync(unplugged, disk);
    renameSync(moved, `${moved}2`);
    await create("present");

    const preview = await manager.upkeep.prune();
    assert.deepEqual([namesOf(preview.removable), preview.removed], [["gone"], []]);
    await rejectsWith(manager.upkeep.prune({ names: ["present"], apply: true }), "folder_present");
    assert.deepEqual(namesOf((await manager.upkeep.prune({ apply: true })).removed), ["gone"]);
    assert.ok(!git(main, "worktree", "list").includes("wt/gone"));
    assert.ok(git(main, "rev-parse", "wt/gone"));
    renameSync(disk, unplugged);
    await manager.upkeep.repair();
    await assertSound(manager);
  });

  it("frees the ports and the temporary folder of one that git removed", async () => {
    const { main, manager } = await makeProject();
    const { path, key } = await manager.worktrees.create({ name: "fix" });
    await wtaskJson(main, "env", "fix");
    const state = userFolder("state");
    const holds = () => [
      read(state, "ports.json").includes(key),
      existsSync(join(state, "tmp", key)),
    ];
    git(main, "worktree", "remove", path);
    assert.deepEqual(holds(), [true, true]);
    await manager.upkeep.prune({ apply: true });
    assert.deepEqual(holds(), [false, false]);
  });

  it("leaves alone the worktree that has taken a forgotten one's place", async () => {
    const { main, manager } = await makeProject();
    const { path, key } = await manager.worktrees.create({ name: "fix" });
    git(main, "worktree", "remove", path);
    git(main, "worktree", "add", "-b", "other", path);
    write(path, { "work.txt": "" });
    await manager.upkeep.doctor({ fix: true });
    assert.equal((await manager.upkeep.prune({ apply: true })).removed[0].key, key);
    assert.equal(git(path, "status", "--short", "--branch"), "## other\n?? work.txt");
    await assertSound(manager);
  });
});
