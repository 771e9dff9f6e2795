import assert from "node:assert/strict";
import { join } from "node:path";
import { hideRecord } from "../../../src/core/git/record-guard";
import { makeProject } from "../../support/manager";
import { git, write } from "../../support/sandbox";

describe("a hidden record", () => {
  it("keeps a link that was written since", async () => {
    const { main, manager } = await makeProject();
    const { path } = await manager.worktrees.create({ name: "fix" });
    const gitDir = git(path, "rev-parse", "--absolute-git-dir");
    hideRecord(gitDir);
    write(gitDir, { gitdir: `${join(path, ".git")}\n` });
    const renamed = await manager.upkeep.rename("fix", "other");
    git(main, "worktree", "prune");
    assert.equal(git(renamed.path, "status", "--short", "--branch"), "## wt/other");
  });
});
