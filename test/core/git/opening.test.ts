import assert from "node:assert/strict";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../../src/core/manager";
import { makeProject, openManager } from "../../support/manager";
import { rejectsWith, temporaryFolder } from "../../support/sandbox";

describe("opening a repository", () => {
  it("says what to mount where only the worktree is visible", async () => {
    const { main, manager } = await makeProject({ "src/a.txt": "" });
    const { path } = await manager.worktrees.create({ name: "a" });
    renameSync(main, `${main}-outside`);
    for (const folder of [path, join(path, "src")]) {
      await assert.rejects(openManager(folder), (error: Error & { code: string }) => {
        assert.equal(error.code, "repository_not_visible");
        assert.ok(error.message.includes(join(main, ".git")), error.message);
        return /mount/.test(error.message);
      });
    }
    // The way out that it names for a repository that has moved.
    await (await openManager(`${main}-outside`)).manager.upkeep.doctor({ fix: true });
    assert.equal((await openManager(path)).manager.location.currentPath, path);
  });

  it("says how to get a newer git on Ubuntu 22.04", async function () {
    if (process.platform !== "linux") this.skip();
    const gitPath = join(temporaryFolder(), "git");
    writeFileSync(gitPath, "#!/bin/sh\necho git version 2.34.1\n", { mode: 0o755 });
    const opening = WorktreeManager.open(temporaryFolder(), { gitPath });
    await rejectsWith(opening, "git_too_old", /Ubuntu 22\.04.*ppa:git-core\/ppa/);
  });
});
