import assert from "node:assert/strict";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import {
  cloneRepository,
  commit,
  git,
  makeRepository,
  read,
  rejectsWith,
  write,
} from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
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

  it("stays out of an earlier worktree until it is trusted", async () => {
    const { main, manager, integration, early, warnings } = await afterPullRequest();
    await manager.tasks.claim(2, "ann");
    commit(main, { "later.txt": "later" });
    await integration.updateFromTarget("early");
    assert.deepEqual(
      ["theirs.txt", "later.txt"].map((file) => existsSync(join(early.path, file))),
      [false, true],
    );
    assert.equal((await manager.worktrees.get("early")).pull_request, null);
    assert.match(warnings.join(), /wtask setup theirs --trust/);

    await wtaskJson(main, "setup", "theirs", "--trust");
    await integration.updateFromTarget("early");
    assert.equal(read(early.path, "theirs.txt"), "theirs");
  });

  it("keeps its later commits out of a worktree that was trusted with the earlier ones", async () => {
    const { main, manager, integration, start } = await afterPullRequest();
    const { path } = await start("top", [1], { trust: true });
    commit((await manager.worktrees.get("theirs")).path, { "more.txt": "more" });
    commit(main, { "later.txt": "later" });
    for (const from of [undefined, "main"])
      await rejectsWith(integration.updateFromTarget("top", { from }), "untrusted_code");
    assert.ok(!existsSync(join(path, "more.txt")));
  });
});
