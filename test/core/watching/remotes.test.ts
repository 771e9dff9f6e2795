import assert from "node:assert/strict";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { eventually, git, temporaryFolder, write } from "../../support/sandbox";

describe("whether a followed repository has a remote", () => {
  it("is announced as one is added and removed", async () => {
    const { manager, main } = await makeProject();
    let announced = false;
    const follower = manager.watching.follow({
      onChange: () => (announced = follower.hasRemote()),
    });
    try {
      await follower.refresh();
      await follower.checkRemotes();
      assert.equal(follower.hasRemote(), false);
      git(main, "remote", "add", "my.fork", temporaryFolder());
      await eventually(() => announced);
      git(main, "remote", "remove", "my.fork");
      await eventually(() => !announced);
    } finally {
      follower.dispose();
    }
  });

  it("is read from an included file on Refresh", async () => {
    const { manager, main } = await makeProject();
    const folder = temporaryFolder();
    git(main, "config", "include.path", join(folder, "remotes"));
    const follower = manager.watching.follow({ onChange: () => undefined });
    try {
      await follower.refresh();
      await follower.checkRemotes();
      write(folder, { remotes: '[remote "origin"]\nurl = ../elsewhere\n' });
      await follower.refreshAll();
      await eventually(() => follower.hasRemote());
    } finally {
      follower.dispose();
    }
  });
});
