import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runTool } from "../../support/packages";
import { commit, eventually, git, rejectsWith, write } from "../../support/sandbox";
import { dependingOn, itOffline, makeBehind } from "./following";

describe("the state of a worktree's packages", () => {
  itOffline("follows the user's own git and the user's own install", async () => {
    const { path, state } = await makeBehind();
    write(path, dependingOn("one"));
    assert.equal(await state(), "current");
    git(path, "merge", "main");
    assert.equal(await state(), "outdated");
    runTool(path, "npm", "ci");
    assert.equal(await state(), "current");
    git(path, "reset", "--hard", "HEAD^");
    assert.equal(await state(), "outdated");
    runTool(path, "npm", "install", "./vendor/two.tgz");
    assert.equal(await state(), "current");
  });

  itOffline("reaches the editor's rows when only the file changes", async () => {
    const { manager, path } = await makeBehind();
    const follower = manager.watching.follow({ onChange: () => undefined });
    const row = () => follower.rows().find(({ worktree }) => worktree.name === "fix");
    try {
      await eventually(() => row()?.files && row().worktree.packages === "current");
      write(path, dependingOn("one", "two"));
      await eventually(() => row().worktree.packages === "outdated", 10_000);
    } finally {
      follower.dispose();
    }
  });

  itOffline("is null where setup never ran, and an update installs nothing there", async () => {
    const { manager, integration, main, configure } = await makeBehind();
    const { path } = await manager.worktrees.create({ name: "bare" });
    commit(main, dependingOn("two"));
    await integration.updateFromTarget("bare");
    assert.equal((await manager.worktrees.get("bare")).packages, null);
    assert.equal(existsSync(join(path, "node_modules")), false);
    configure({ setup: ["echo"] });
    await rejectsWith(manager.setup.installPackages("bare"), "no_install");
  });
});
