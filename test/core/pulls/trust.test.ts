import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit, git, itOnUnix, read, rejectsWith, write } from "../../support/sandbox";
import { has, headOf, withPullRequest } from "./support";

describe("new commits of a trusted pull request", () => {
  itOnUnix("end the trust, find no secret and run no hook", async () => {
    const { create, gain, author, main, manager } = await withPullRequest();
    const { path } = await create({}, true);
    assert.ok(has(path, ".env"));
    git(main, "config", "core.hooksPath", "hooks");
    fs.mkdirSync(join(author, "hooks"));
    for (const hook of ["post-merge", "pre-push", "pre-commit"])
      fs.writeFileSync(join(author, "hooks", hook), `#!/bin/sh\ntouch '${main}/ran'`, {
        mode: 0o755,
      });
    const tip = gain({});
    const { head, pull_request } = await create({ fetch: true });
    assert.deepEqual([head, pull_request?.trusted, has(path, ".env")], [tip, false, false]);
    write(path, { "mine.txt": "mine" });
    await manager.integration.push("pr-7", { commit: "Mine" });
    assert.ok(!has(main, "ran"));
    await manager.setup.run("pr-7", {}, { trust: true });
    assert.deepEqual([read(path, ".env"), read(main, ".env")], ["secret", "secret"]);
  });

  it("wait for trust beside an edited secret, and a trust for one commit holds for no other", async () => {
    const { create, gain, update, first, manager } = await withPullRequest();
    const { path } = await create({}, true);
    write(path, { ".env": "edited" });
    const shown = gain({ "more.txt": "2" });
    await rejectsWith(update(), "untrusted_code", /\.env/);
    const tip = gain({ "more.txt": "3" });
    await rejectsWith(update({ trust: shown }), "untrusted_code");
    assert.equal(headOf(path), first);
    await update({ trust: tip });
    const { head, pull_request } = await manager.worktrees.get("pr-7");
    assert.deepEqual([head, pull_request?.trusted, read(path, ".env")], [tip, true, "edited"]);
  });

  it("are not the user's own, once pushed", async () => {
    const { create, update, manager, host } = await withPullRequest();
    const mine = commit((await create({}, true)).path, { "mine.txt": "mine" });
    await manager.integration.push("pr-7");
    git(host, "update-ref", "refs/pull/7/head", mine);
    assert.equal((await update()).outcome, "up_to_date");
    assert.equal((await manager.worktrees.get("pr-7")).pull_request?.trusted, true);
  });
});

describe("an update from an untrusted pull request", () => {
  it("is refused under any of its names, until the user says so", async () => {
    const { create, manager, main } = await withPullRequest();
    const { integration } = manager;
    await create();
    const { path } = await manager.worktrees.create({ name: "mine" });
    git(main, "branch", "alias", "wt/pr-7");
    for (const from of ["wt/pr-7", "origin/fix", "alias"])
      await rejectsWith(integration.updateFromTarget("mine", { from }), "untrusted_code");
    const all = await integration.updateAll({ from: "wt/pr-7" });
    assert.equal(all.find(({ name }) => name === "mine")?.reason?.code, "untrusted_code");
    await manager.removal.remove("pr-7");
    await rejectsWith(integration.updateFromTarget("mine", { from: "wt/pr-7" }), "untrusted_code");
    commit(main, { "main.txt": "m" });
    await integration.updateFromTarget("mine", { from: "main" });
    assert.ok(!has(path, "theirs.txt"));
    await integration.updateFromTarget("mine", { from: "wt/pr-7", trust: true });
    assert.ok(has(path, "theirs.txt"));
  });
});
