import assert from "node:assert/strict";
import { commit, git, rejectsWith } from "../../support/sandbox";
import { branchesOf, headOf, withPullRequest } from "./support";

describe("pushing a checked-out pull request", () => {
  it("goes to its own branch, until that is deleted", async () => {
    const { create, manager, host } = await withPullRequest();
    const { path } = await create();
    for (const text of ["1", "2"]) {
      const mine = commit(path, { "mine.txt": text });
      const { remote, branch, url } = await manager.integration.push("pr-7");
      assert.deepEqual([remote, branch, url], ["origin", "fix", null]);
      assert.equal(git(host, "rev-parse", "fix"), mine);
    }
    git(host, "branch", "-D", "fix");
    await rejectsWith(manager.integration.push("pr-7"), "pull_request_branch");
    assert.deepEqual(branchesOf(host), ["main"]);
  });

  it("is refused for a fork, until that is a remote", async () => {
    const { create, manager, host, fork, main } = await withPullRequest({ inFork: true });
    const mine = commit((await create()).path, { "mine.txt": "mine" });
    await rejectsWith(manager.integration.push("pr-7"), "pull_request_branch", /in a fork/);
    git(main, "remote", "add", "theirs", fork);
    await manager.integration.push("pr-7");
    assert.deepEqual([git(fork, "rev-parse", "fix"), branchesOf(host)], [mine, ["main"]]);
  });

  it("guesses neither among branches nor the target that has taken it", async () => {
    const { create, manager, host, first } = await withPullRequest();
    const { push } = manager.integration;
    const mine = commit((await create()).path, { "mine.txt": "mine" });
    git(host, "branch", "copy", first);
    await rejectsWith(push("pr-7"), "pull_request_branch", /origin\/copy, origin\/fix/);
    git(host, "branch", "-D", "copy", "fix");
    git(host, "update-ref", "refs/heads/main", first);
    await rejectsWith(push("pr-7"), "pull_request_branch");
    await rejectsWith(push("pr-7", { to: "fix" }), "unknown_branch");
    await rejectsWith(push("pr-7", { to: "origin/fix" }), "pull_request_branch");
    git(host, "branch", "fix", first);
    await push("pr-7", { to: "origin/fix" });
    assert.deepEqual(
      [git(host, "rev-parse", "fix"), git(host, "rev-parse", "main")],
      [mine, first],
    );
  });

  it("never overwrites the author's newer commits, and replaces only after asking", async () => {
    const { create, manager, host, gain, update } = await withPullRequest();
    const { push } = manager.integration;
    const { path } = await create();
    commit(path, { "mine.txt": "mine" });
    gain({ "more.txt": "2" });
    await rejectsWith(push("pr-7", { replace: true }), "push_rejected");
    await update({ rebase: true });
    await push("pr-7");
    git(path, "commit", "--amend", "-m", "Reworded");
    await rejectsWith(push("pr-7"), "push_rewritten");
    await push("pr-7", { replace: true });
    assert.equal(git(host, "rev-parse", "fix"), headOf(path));
  });
});
