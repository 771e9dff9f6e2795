import assert from "node:assert/strict";
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { editLedger, makeProject } from "../../support/manager";
import { commit, eventually, git, read, write } from "../../support/sandbox";
import { openEditor } from "../support/open-editor";

describe("upkeep in the editor", () => {
  it("cleans up five merged worktrees with one confirmation, and undoes it", async () => {
    const { main, manager } = await makeProject();
    const merged: string[] = [];
    for (const name of ["login", "search", "footer", "cache", "typo"]) {
      const { path } = await manager.worktrees.create({ name, newTask: { subject: `Do ${name}` } });
      commit(path, { [`${name}.txt`]: name, "node_modules/big.js": Buffer.alloc(2_000_000) });
      git(main, "merge", "--squash", `wt/${name}`);
      commit(main, {}, `Squash ${name}`);
      merged.push(path);
    }
    const draft = await manager.worktrees.create({ name: "draft" });
    write(draft.path, { "idea.txt": "only here" });
    const statuses = async () => [...new Set((await manager.tasks.list()).map((it) => it.status))];

    const window = await openEditor(main, { size: { width: 1280, height: 1000 } });
    const { worktrees } = await window.openViews();
    await worktrees.waitForRow(/^typo .*merged/);
    await window.runCommand("Clean Up Worktrees");
    await window.quickPick.waitFor("10 MB selected");
    await window.quickPick.waitForItem(/^draft .* \d+ B 1 new file is not committed/);
    await window.screenshot("clean-up");
    await window.quickPick.accept();

    await window.notifications.waitFor(/Removed 5/);
    assert.deepEqual(merged.filter(existsSync), []);
    assert.equal(read(draft.path, "idea.txt"), "only here");
    assert.deepEqual(await statuses(), ["completed"]);
    await window.notifications.click(/Removed 5/, "Undo");
    await eventually(async () => (await statuses()).join() === "pending");
    assert.ok(merged.every((path) => existsSync(join(path, "node_modules/big.js"))));
  });

  it("leaves a claimed task's worktree unticked, and undoes a sweep", async () => {
    const { main, manager } = await makeProject();
    const { path } = await manager.worktrees.create({
      name: "steps",
      newTask: { subject: "Go on" },
    });
    await manager.tasks.claim(1, "bot");
    commit(path, { "first.txt": "first" });
    git(main, "merge", "wt/steps");
    const idle = await manager.worktrees.create({ name: "idle", ephemeral: true });
    editLedger(main, ({ worktrees }) => (worktrees[1].created_at = 1));

    const window = await openEditor(main);
    await window.notifications.click("Removed 1 temporary worktree", "Undo");
    await window.waitForStatusBar("2 worktrees");
    await eventually(() => existsSync(join(idle.path, "README.md")));

    await window.runCommand("Clean Up Worktrees");
    await window.quickPick.waitForItem(
      /^steps completes task #1 .* \d+ B Merged into main, but bot has claimed/,
    );
    await window.quickPick.waitForItem(/^idle .* \d+ B /);
    await window.quickPick.choose(/^idle/);
    await window.quickPick.accept();
    await window.notifications.waitFor('Removed "idle"');
    assert.ok(existsSync(path));
  });

  it("sweeps, repairs, prunes, locks, deletes a branch and renames", async () => {
    const { main, manager } = await makeProject();
    const create = async (name: string, more = {}) =>
      (await manager.worktrees.create({ name, ...more })).path;
    const [idle, moved, gone] = [
      await create("idle", { ephemeral: true }),
      await create("moved"),
      await create("gone"),
    ];
    editLedger(main, ({ worktrees }) => (worktrees[0].created_at = 1));
    commit(gone, { "a.txt": "" }, "Not merged");
    rmSync(gone, { recursive: true });
    renameSync(moved, `${moved}-by-hand`);

    const window = await openEditor(main);
    const { quickPick, dialog, notifications } = window;
    await notifications.waitFor("Removed 1 temporary worktree");
    assert.ok(!existsSync(idle));
    const { worktrees } = await window.openViews();
    await window.runCommand("Check and Repair");
    await dialog.waitFor(/2 problems.*"moved" was moved to/s);
    await window.screenshot("doctor");
    await dialog.click("Repair");
    await dialog.waitFor(/1 problem.*"gone" is missing/s);
    await dialog.click("Locate or Prune…");
    await dialog.waitFor("unplugged disk");
    await dialog.click("Cancel");
    await window.runCommand("Prune Missing Worktrees");
    await dialog.waitFor(gone);
    await dialog.click("Prune");

    await worktrees.waitForRow("Removed 2");
    await worktrees.expand("Removed");
    await worktrees.chooseFromMenu("gone", "Delete Branch…");
    await dialog.waitFor("Not merged");
    await dialog.click("Delete Anyway");
    await notifications.waitFor("Deleted the branch");
    assert.equal(git(main, "branch", "--list", "wt/gone"), "");
    await notifications.click("Deleted the branch", "Undo");
    await eventually(() => git(main, "branch", "--list", "wt/gone"));
    await manager.upkeep.deleteBranch(await manager.upkeep.planBranchDeletion("gone"), {
      discard: true,
    });
    await worktrees.chooseFromMenu("gone", "Restore Branch");
    await eventually(() => git(main, "branch", "--list", "wt/gone"));

    await window.runCommand("Worktree Tasks: Lock");
    await quickPick.accept("moved");
    await quickPick.waitFor("Reason");
    await quickPick.accept();
    await worktrees.waitForRow(/^moved .*locked/);
    await window.runCommand("Worktree Tasks: Unlock");
    await quickPick.accept("moved");
    await worktrees.waitForNoRow("locked");

    const own = await window.editor.open(await create("own"));
    await own.waitForStatusBar("own");
    await own.runCommand("Worktree Tasks: Rename");
    await own.quickPick.waitForItem("own");
    await own.quickPick.choose("own");
    await own.quickPick.waitFor("New name");
    await own.quickPick.type("better");
    await own.navigatesAfter(() => own.quickPick.accept());
    assert.equal(own.path, join(dirname(moved), "better"));
  });
});
