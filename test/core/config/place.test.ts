import assert from "node:assert/strict";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeProject, openManager } from "../../support/manager";
import {
  cloneRepository,
  commit,
  git,
  itOnUnix,
  makeRepository,
  read,
  temporaryFolder,
} from "../../support/sandbox";

async function createIn(folder: string) {
  const { path } = await (await openManager(folder)).manager.worktrees.create({ name: "a" });
  assert.deepEqual([read(path, "README.md"), git(path, "status", "--porcelain")], ["# App\n", ""]);
  return path;
}

describe("the place of a new worktree", () => {
  it("is an existing .worktrees folder, hidden from git status", async () => {
    const main = makeRepository();
    mkdirSync(join(main, ".worktrees"));
    assert.equal(await createIn(main), join(main, ".worktrees", "a"));
    assert.equal(git(main, "status", "--porcelain"), "");
  });

  itOnUnix("is never behind a .worktrees link", async () => {
    const main = makeRepository();
    symlinkSync(temporaryFolder(), join(main, ".worktrees"));
    assert.equal(await createIn(main), join(`${main}.worktrees`, "a"));
  });

  itOnUnix("is inside the repository if its parent cannot be written to", async function () {
    if (process.getuid() === 0) this.skip();
    const main = makeRepository();
    chmodSync(dirname(main), 0o500);
    try {
      assert.equal(await createIn(main), join(main, ".worktrees", "a"));
    } finally {
      chmodSync(dirname(main), 0o700);
    }
  });

  it("is the configured root", async () => {
    const { main, manager } = await makeProject();
    await manager.setup.updatePrivateConfig({ root: "../trees/${repo}" });
    assert.equal(await createIn(main), join(dirname(main), "trees", "app", "a"));
  });

  it("is beside a bare repository, a separate git folder's checkout and a superproject", async () => {
    const bare = cloneRepository(makeRepository(), "--bare");
    assert.equal(await createIn(bare), join(`${bare}.worktrees`, "a"));
    const separate = makeRepository(
      {},
      "app",
      `--separate-git-dir=${join(temporaryFolder(), "git")}`,
    );
    assert.equal(await createIn(separate), join(`${separate}.worktrees`, "a"));
    const top = makeRepository();
    git(top, "submodule", "add", makeRepository(), "lib");
    commit(top, {});
    assert.equal(await createIn(join(top, "lib")), join(`${top}-lib.worktrees`, "a"));
  });
});
