import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { editLedger, openManager } from "../../support/manager";
import { commit, git, read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { cloneRepository, installHook, itOnUnix, makeRepository } from "../../support/sandbox";
import { wtask } from "../../support/wtask";
import { collectGarbage, diverge, entryOf, gitStops, makeScene, stateOf } from "./scenario";
import type { Scene } from "./scenario";

const nested = (main: string) => fs.mkdirSync(join(main, ".worktrees"));

async function removedWithNotes(prepare?: (main: string) => unknown) {
  const scene = await makeScene(prepare);
  write(scene.path, { "notes.txt": "my notes" });
  await scene.manager.removal.remove("fix", { discard: true });
  return scene;
}

/** Puts the entry and every pin where version 0.2.0 had them. */
async function storeAsBefore({ main, manager, path }: Scene) {
  const entry = await entryOf(manager);
  const old = join(dirname(path), ".wtask", "trash", basename(entry));
  fs.mkdirSync(dirname(old), { recursive: true });
  fs.renameSync(entry, old);
  editLedger(main, ({ worktrees: [{ trash }] }) => {
    trash.path = old;
    delete trash.repository;
  });
  for (const pin of git(main, "for-each-ref", "--format=%(refname)").split("\n")) {
    const name = pin.replace(/^refs\/wtask-(trash|deleted-branches)-/, "refs/wtask/$1/");
    if (name === pin) continue;
    git(main, "update-ref", name, pin);
    git(main, "update-ref", "-d", pin);
  }
  return old;
}

function mirrorHas(main: string, object: string) {
  const mirror = temporaryFolder();
  git(mirror, "init", "--bare");
  git(main, "push", "--mirror", mirror);
  return git(mirror, "cat-file", "--batch-all-objects", "--batch-check").includes(object);
}

describe("the trash and git's housekeeping in a checkout", () => {
  for (const command of ["clean -ffdx", "stash --all", "add --force ."]) {
    it(`is neither deleted nor taken in by git ${command}`, async () => {
      const { main, manager, path } = await removedWithNotes(nested);
      git(main, ...command.split(" "));
      const notes = execFileSync("git", ["hash-object", "--stdin"], { input: "my notes" });
      gitStops(main, "cat-file", "-e", notes.toString().trim());
      assert.equal((await manager.removal.restore("fix")).path, path);
      assert.equal(read(path, "notes.txt"), "my notes");
    });
  }

  it("survives a clean of another repository around this one", async () => {
    const { main, manager, path } = await removedWithNotes((it) => git(dirname(it), "init"));
    git(dirname(main), "clean", "-fdx");
    await manager.removal.restore("fix");
    assert.equal(read(path, "notes.txt"), "my notes");
  });

  for (const command of ["chores", "trash compact", "doctor --fix"]) {
    it(`has an older entry moved out of the checkout by wtask ${command}`, async () => {
      const scene = await removedWithNotes(nested);
      await storeAsBefore(scene);
      await wtask(scene.main, ...command.split(" "));
      git(scene.main, "clean", "-ffdx");
      await scene.manager.removal.restore("fix");
      assert.equal(read(scene.path, "notes.txt"), "my notes");
    });
  }

  it("does not offer an entry that is gone, and doctor names it", async () => {
    const scene = await removedWithNotes(nested);
    const { main, manager } = scene;
    await storeAsBefore(scene);
    git(main, "clean", "-fdx");
    assert.equal((await manager.removal.trash())[0].state, "missing");
    const { problems } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual(
      problems.map(({ code, worktree }) => [code, worktree]),
      [["trash_missing", "fix"]],
    );
    await rejectsWith(manager.removal.restore("fix"), "trash_missing");
    await manager.removal.emptyTrash("fix");
    assert.deepEqual((await manager.upkeep.doctor()).problems, []);
  });
});

describe("the trash and git push --mirror", () => {
  async function removedWithSecret() {
    const scene = await makeScene();
    const tip = commit(scene.path, { "key.txt": "secret" });
    await scene.manager.removal.remove("fix");
    return { ...scene, tip };
  }
  const deleteBranch = async ({ manager: { upkeep } }: Scene) =>
    upkeep.deleteBranch(await upkeep.planBranchDeletion("fix"), { discard: true });

  it("publishes nothing of a removed worktree, which still survives gc", async () => {
    const { main, manager, tip } = await removedWithSecret();
    git(main, "branch", "-D", "wt/fix");
    assert.ok(!mirrorHas(main, tip));
    collectGarbage(main);
    assert.equal((await manager.removal.restore("fix")).head, tip);
  });

  it("publishes nothing of a deleted branch", async () => {
    const scene = await removedWithSecret();
    await deleteBranch(scene);
    assert.ok(!mirrorHas(scene.main, scene.tip));
  });

  itOnUnix("publishes nothing of a pull request while it is fetched", async () => {
    const origin = makeRepository();
    const main = cloneRepository(origin);
    const tip = commit(origin, { "theirs.txt": "theirs" });
    git(origin, "update-ref", "refs/pull/1/head", tip);
    const mirror = temporaryFolder();
    git(mirror, "init", "--bare");
    const push = `[ "$1" != committed ] || ! grep -q fetch || git push --mirror '${mirror}'`;
    installHook(main, "reference-transaction", push);
    await (await openManager(main)).manager.worktrees.create({ pr: "1" });
    git(mirror, "rev-parse", "--verify", "main");
    gitStops(mirror, "cat-file", "-e", tip);
  });

  it("has older pins renamed", async () => {
    const scene = await removedWithSecret();
    const { main, manager, tip } = scene;
    await deleteBranch(scene);
    await storeAsBefore(scene);
    assert.ok(mirrorHas(main, tip));
    assert.equal((await manager.upkeep.doctor()).problems[0]?.code, "pins_exposed");
    await wtask(main, "chores");
    assert.ok(!mirrorHas(main, tip));
    collectGarbage(main);
    await manager.upkeep.restoreBranch("fix");
    assert.equal((await manager.removal.restore("fix")).head, tip);
    assert.equal(git(main, "for-each-ref", "--format=%(refname)").split("\n").length, 2);
  });
});

describe("a copy of the repository", () => {
  async function copyOf(folder: string, inside = "") {
    fs.cpSync(folder, `${folder}-copy`, { recursive: true });
    return openManager(join(`${folder}-copy`, inside));
  }

  for (const [layout, prepare] of Object.entries({ beside: undefined, nested })) {
    it(`leaves the original's trash alone: ${layout}`, async () => {
      const { main, manager, path } = await removedWithNotes(prepare);
      const before = await manager.removal.trash();
      const copy = await copyOf(main);
      assert.equal((await copy.manager.removal.compactTrash()).length, prepare ? 1 : 0);
      assert.deepEqual((await copy.manager.upkeep.doctor({ fix: true })).problems, []);
      await copy.manager.removal.emptyTrash();
      assert.deepEqual([await manager.removal.trash(), copy.warnings], [before, []]);
      await manager.removal.restore("fix");
      assert.equal(read(path, "notes.txt"), "my notes");
    });
  }

  it("cannot restore from the original's trash", async () => {
    const { main } = await removedWithNotes();
    const copy = await copyOf(main);
    await rejectsWith(copy.manager.removal.restore("fix"), "trash_missing", /copy/);
  });

  it("restores its own copy of an entry, in its own folder", async () => {
    const { main, manager, path } = await removedWithNotes(nested);
    const restored = await (await copyOf(main)).manager.removal.restore("fix");
    assert.equal(restored.path, join(`${main}-copy`, ".worktrees", "fix"));
    assert.equal(read(restored.path, "notes.txt"), "my notes");
    assert.equal((await manager.removal.restore("fix")).path, path);
  });

  it("can forget a worktree that is the original's, which stays as it is", async () => {
    const { main, manager, path } = await makeScene();
    const { WTASK_TMP } = await manager.setup.variables("fix");
    write(WTASK_TMP, { db: "rows" });
    const before = stateOf(path);
    const copy = (await copyOf(main)).manager;
    await copy.upkeep.doctor({ fix: true });
    await copy.removal.remove("fix", { discard: true });
    await rejectsWith(copy.removal.restore("fix"), "path_taken");
    await copy.removal.emptyTrash();
    assert.deepEqual([stateOf(path), read(WTASK_TMP, "db")], [before, "rows"]);
  });

  it("leaves the original's worktrees and temporary folders alone", async () => {
    const { main, manager, path } = await makeScene(nested);
    const original = await manager.setup.variables("fix");
    write(original.WTASK_TMP, { db: "rows" });
    const before = stateOf(path);
    const copy = (await copyOf(main)).manager;
    await rejectsWith(copy.removal.remove("fix", { discard: true }), "removal_blocked");
    await copy.upkeep.doctor({ fix: true });
    const own = await copy.setup.variables("fix");
    for (const name of ["WTASK_TMP", "WTASK_ID", "WTASK_PORT", "WTASK_PATH"])
      assert.notEqual(own[name], original[name]);
    await copy.removal.remove("fix");
    await copy.removal.emptyTrash();
    assert.equal(read(original.WTASK_TMP, "db"), "rows");
    assert.deepEqual([await manager.setup.variables("fix"), stateOf(path)], [original, before]);
  });

  for (const [layout, prepare] of Object.entries({ beside: undefined, nested })) {
    it(`is not what a moved one is, which keeps its own: ${layout}`, async () => {
      const { main, manager, path } = await makeScene(prepare);
      const { WTASK_TMP } = await manager.setup.variables("fix");
      write(WTASK_TMP, { db: "rows" });
      await manager.removal.remove("fix");
      fs.renameSync(main, `${main}-moved`);
      git(dirname(main), "clone", `${main}-moved`, main);
      await wtask(`${main}-moved`, "chores");
      await (await copyOf(`${main}-moved`)).manager.removal.emptyTrash();

      const moved = (await openManager(`${main}-moved`)).manager;
      const restored = await moved.removal.restore("fix");
      assert.equal(restored.path, prepare ? join(`${main}-moved`, ".worktrees", "fix") : path);
      assert.equal(read((await moved.setup.variables("fix")).WTASK_TMP, "db"), "rows");
    });
  }
});

describe("restoring after history was rewritten", () => {
  function purge(main: string, { collect = true } = {}) {
    const filter = ["--index-filter", "git rm --cached --ignore-unmatch '*key.txt'", "--", "--all"];
    const env = { ...process.env, FILTER_BRANCH_SQUELCH_WARNING: "1" };
    execFileSync("git", ["filter-branch", ...filter], { cwd: main, env, stdio: "pipe" });
    for (const ref of git(main, "for-each-ref", "--format=%(refname)", "refs/original").split("\n"))
      git(main, "update-ref", "-d", ref);
    if (collect) collectGarbage(main);
  }
  const withKey = () => makeScene((main) => commit(main, { "key.txt": "secret" }));

  async function isSound({ main, manager }: Scene) {
    git(main, "fsck");
    git(main, "gc", "--prune=now");
    assert.deepEqual((await manager.upkeep.doctor()).problems, []);
  }

  for (const state of ["whole", "compacted", "not collected"]) {
    it(`gives back all that is there, on the new history: ${state}`, async () => {
      const scene = await withKey();
      const { main, manager, path } = scene;
      commit(path, { "done.txt": "draft" });
      git(path, "commit", "--amend", "-m", "Done");
      write(path, { "a.txt": "staged", "notes.txt": "my notes" });
      git(path, "add", "a.txt");
      write(path, { "a.txt": "edited" });
      await manager.removal.remove("fix", { discard: true });
      if (state === "compacted") await manager.removal.compactTrash();
      purge(main, { collect: state !== "not collected" });

      const { health, branch, head, lost } = await manager.removal.restore("fix");
      assert.deepEqual([health, branch], ["ok", "wt/fix"]);
      assert.equal(head, git(main, "rev-parse", "wt/fix"));
      const key = state === "compacted" ? "" : "\n?? key.txt";
      assert.equal(git(path, "status", "--short"), `MM a.txt${key}\n?? notes.txt`);
      assert.deepEqual([git(path, "show", ":a.txt"), read(path, "a.txt")], ["staged", "edited"]);
      assert.match(lost.join(), /rewritten/);
      assert.equal(lost.join().includes("key.txt"), state === "compacted");
      await isSound(scene);
    });
  }

  it("gives back the files of a worktree with a sparse index", async () => {
    const scene = await makeScene((main) => commit(main, { "docs/key.txt": "secret" }));
    const { main, manager, path } = scene;
    git(path, "sparse-checkout", "set", "--sparse-index", "src");
    write(path, { "a.txt": "edited" });
    await manager.removal.remove("fix", { discard: true });
    purge(main);
    await manager.removal.restore("fix");
    assert.equal(git(path, "status", "--short"), " M a.txt");
    await isSound(scene);
  });

  it("ends a paused rebase whose commits are gone, and says so", async () => {
    const scene = await withKey();
    const { main, manager, path } = scene;
    diverge(path);
    gitStops(path, "rebase", "side");
    git(path, "update-ref", "refs/worktree/mark", "wt/fix");
    write(path, { "a.txt": "half resolved" });
    await manager.removal.remove("fix", { discard: true });
    purge(main);
    const { lost } = await manager.removal.restore("fix");
    assert.match(lost.join(), /refs\/worktree\/mark.*rebase/);
    assert.equal(read(path, "a.txt"), "half resolved");
    assert.doesNotMatch(git(path, "status"), /rebase/);
    await isSound(scene);
  });

  it("gives back the files even if the pin and the branch were deleted", async () => {
    const scene = await makeScene();
    const { main, manager, path } = scene;
    commit(path, { "done.txt": "done" });
    await manager.removal.remove("fix");
    for (const ref of git(main, "for-each-ref", "--format=%(refname)").split("\n"))
      if (ref !== "refs/heads/main") git(main, "update-ref", "-d", ref);
    collectGarbage(main);
    const { lost } = await manager.removal.restore("fix");
    assert.match(lost.join(), /no longer has its last commit/);
    assert.equal(git(path, "status", "--short"), "?? done.txt");
    await isSound(scene);
  });

  it("names a file whose content git has lost, and gives back the others", async () => {
    const { main, manager, path } = await makeScene();
    commit(path, { "a.txt": "only here\n" });
    const blob = git(path, "rev-parse", "HEAD:a.txt");
    await manager.removal.remove("fix");
    await manager.removal.compactTrash();
    fs.rmSync(join(main, ".git", "objects", blob.slice(0, 2), blob.slice(2)), { force: true });
    assert.match((await manager.removal.restore("fix")).lost.join(), /a\.txt/);
    assert.equal(read(path, "src", "b.txt"), "two\n");
  });
});
