import assert from "node:assert/strict";
import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { UnsavedEditor } from "../../../src/core/manager";
import { git, read, rejectsWith, write } from "../../support/sandbox";
import { addSubmodules, makeScene, type Scene } from "./scenario";

function openWindow({ manager, path }: Scene, unsaved: UnsavedEditor[]) {
  const window = {
    label: "a window",
    place: path,
    unsavedEditors: () => unsaved,
    shells: async () => [],
    vacate: async () => undefined,
    onVacated: () => undefined,
  };
  return manager.removal.attend(path, window);
}

function closeWindowWith(scene: Scene, unsaved: UnsavedEditor[]) {
  const window = openWindow(scene, unsaved);
  window.noteUnsaved();
  window.dispose();
}

describe("unsaved text", () => {
  it("stays out of git's sight if its file was, and a restore names each copy once", async () => {
    const scene = await makeScene(addSubmodules);
    const { manager, main, path } = scene;
    git(path, "submodule", "update", "--init");
    openWindow(scene, [
      ...[".env", "a.txt", "lib/.env", "private/x.txt"].map((path) => ({ path, text: "typed" })),
      { path: "Untitled-1", text: "token", untitled: true },
      { path: join(main, "elsewhere.txt"), text: "far" },
    ]);
    await manager.removal.remove("fix", { discard: true });
    const { unsaved } = await manager.removal.restore("fix");
    assert.equal(git(path, "status", "--short"), "?? a.unsaved.txt");
    assert.deepEqual(unsaved, [
      ".env.unsaved",
      "a.unsaved.txt",
      "lib/.env.unsaved",
      "private/x.unsaved.txt",
      "Untitled-1.unsaved",
      "elsewhere.unsaved.txt",
    ]);
    await manager.removal.remove("fix", { discard: true });
    assert.deepEqual((await manager.removal.restore("fix")).unsaved, []);
  });

  it("is asked about and kept although its window has closed", async () => {
    const scene = await makeScene();
    closeWindowWith(scene, [{ path: "a.txt", text: "typed" }]);
    await rejectsWith(scene.manager.removal.remove("fix"), "work_at_risk", /unsaved.*\n.*a.txt/);
    await scene.manager.removal.remove("fix", { discard: true });
    await scene.manager.removal.restore("fix");
    assert.equal(read(scene.path, "a.unsaved.txt"), "typed");
  });

  it("is no longer asked about once it was saved", async () => {
    const scene = await makeScene();
    closeWindowWith(scene, [{ path: "a.txt", text: "typed" }]);
    closeWindowWith(scene, []);
    await scene.manager.removal.remove("fix");
  });

  it("is handed once to a window at the new place, but not over a newer file", async () => {
    const scene = await makeScene();
    const { removal, upkeep } = scene.manager;
    const since = Date.now() + 1000;
    closeWindowWith(
      scene,
      ["a.txt", "src/b.txt"].map((path) => ({ path, text: "typed", since })),
    );
    const seen: unknown[] = [];
    const reopen = (top: string) =>
      removal.reopenUnsaved(top, async ({ file, text }) => void seen.push([file, text]));
    await reopen(scene.path);
    assert.deepEqual(seen, []);
    const { path } = await upkeep.rename("fix", "better");
    utimesSync(join(path, "src/b.txt"), new Date(), new Date(since + 5000));
    await assert.rejects(removal.reopenUnsaved(path, () => Promise.reject(new Error("No room"))));
    await reopen(path);
    await reopen(path);
    assert.deepEqual(seen, [
      [join(path, "a.txt"), "typed"],
      [null, "typed"],
    ]);
  });

  it("does not bring a deleted folder back, and goes to the trash all the same", async () => {
    const scene = await makeScene();
    const { removal } = scene.manager;
    openWindow(scene, [{ path: "a.txt", text: "typed" }]);
    rmSync(scene.path, { recursive: true });
    await removal.remove("fix", { discard: true });
    assert.ok(!existsSync(scene.path));
    await removal.restore("fix");
    const texts: string[] = [];
    await removal.reopenUnsaved(scene.path, async ({ text }) => void texts.push(text));
    assert.deepEqual(texts, ["typed"]);
  });
});

describe("removing past a lock", () => {
  it("leaves the lock on until the worktree goes, and a restore has it again", async () => {
    const { manager, path } = await makeScene();
    const { removal, upkeep, worktrees } = manager;
    await upkeep.lock("fix", "on a stick");
    const plan = removal.pastLock((await removal.plan(["fix"]))[0]);
    assert.deepEqual(plan.verdict.blocks, []);
    write(path, { "late.txt": "" });
    await rejectsWith(removal.execute(plan, { discard: true }), "work_at_risk");
    assert.equal((await worktrees.get("fix")).lock_reason, "on a stick");
    rmSync(join(path, "late.txt"));
    assert.equal((await removal.execute(plan)).locked, false);
    assert.equal((await removal.restore("fix")).lock_reason, "on a stick");

    await upkeep.unlock("fix");
    await upkeep.lock("fix", "another reason");
    await rejectsWith(removal.execute(plan), "removal_blocked", /another reason/);
  });
});
