import assert from "node:assert/strict";
import { describeWithHosts, startHost } from "../../support/forge/host";
import { openManager } from "../../support/manager";
import { cloneRepository, commit, git, rejectsWith, withEnvironment } from "../../support/sandbox";
import { branchesOf } from "./support";

describeWithHosts("pushing a pull request whose host can be asked", () => {
  for (const [kind, refs] of [
    ["github", "pull"],
    ["gitlab", "merge-requests"],
  ] as const) {
    it(`goes to a fork that is no remote, if its author allows it, on ${kind}`, async () => {
      const host = await startHost(kind);
      const fork = host.fork("ana/app");
      const author = cloneRepository(fork);
      const theirs = commit(author, { "theirs.txt": "1" });
      git(author, "push", "origin", "HEAD:refs/heads/fix");
      git(author, "push", host.bare, `HEAD:refs/${refs}/1/head`, "HEAD:refs/heads/lookalike");
      const pull = host.addPull({ source: "ana/app", branch: "fix" });
      const { manager } = await openManager(host.clone());
      const push = () => withEnvironment(host.env, () => manager.integration.push("pr-1"));
      const mine = commit((await manager.worktrees.create({ pr: "1" })).path, { "mine.txt": "1" });

      await rejectsWith(push(), "pull_request_branch", /may not push/);
      pull.maintainersMayPush = true;
      await push();
      assert.deepEqual(
        [git(fork, "rev-parse", "fix"), git(host.bare, "rev-parse", "lookalike")],
        [mine, theirs],
      );
      assert.deepEqual(branchesOf(host.bare), ["lookalike", "main"]);
      pull.state = "closed";
      await rejectsWith(push(), "pull_request_branch", /closed/);
      host.close();
    });
  }
});
