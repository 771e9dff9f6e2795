import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { cloneRepository, commit, git, makeRepository, read, write } from "../../support/sandbox";
import { makeBlockers } from "./support";

/** Task 1 has pull request 7, which brings a hook. Task 2 waits for it, and has "early". */
async function afterPullRequest() {
  const remote = makeRepository();
  git(remote, "switch", "--detach");
  write(remote, { "hooks/post-merge": "#!/bin/sh\ntouch hook-ran\n" });
  chmodSync(join(remote, "hooks/post-merge"), 0o755);
  git(remote, "update-ref", "refs/pull/7/head", commit(remote, { "theirs.txt": "theirs" }));
  git(remote, "switch", "main");
  const project = await makeBlockers(cloneRepository(remote));
  git(project.main, "config", "core.hooksPath", "hooks");
  write(project.main, { ".env": "SECRET=1" });
  await project.start("theirs", [], { pr: "7" });
  const early = await project.start("early", [1]);
  await project.manager.tasks.complete(1);
  return { ...project, early };
}

describe("a blocker that is an untrusted pull request", () => {
  it("makes a new worktree untrusted, also beside a trusted blocker and up a chain", async () => {
    const { start, done } = await afterPullRequest();
    const ours = await done("ours", { "ours.txt": "" });
    const middle = await done("middle", { "middle.txt": "" }, [ours.task_id, 1]);
    for (const { path, pull_request } of [middle, await start("top", [middle.task_id])]) {
      assert.deepEqual(pull_request, { number: 7, trusted: false });
      assert.deepEqual(
        [read(path, "theirs.txt"), existsSync(join(path, ".env"))],
        ["theirs", false],
      );
    }
  });

  it("makes an earlier worktree untrusted before its code arrives, and runs none of it", async () => {
    const { manager, early, warnings } = await afterPullRequest();
    await manager.tasks.claim(2, "ann");
    assert.equal(read(early.path, "theirs.txt"), "theirs");
    assert.equal((await manager.worktrees.get("early")).pull_request.trusted, false);
    assert.match(warnings.join(), /untrusted now/);
    assert.ok(!existsSync(join(early.path, "hook-ran")));
  });
});
