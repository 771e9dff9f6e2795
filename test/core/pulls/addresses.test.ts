import assert from "node:assert/strict";
import { makeProject } from "../../support/manager";
import { git, rejectsWith } from "../../support/sandbox";
import { withPullRequest } from "./support";

describe("a pull request's address", () => {
  const HOSTS = [
    [
      "https://forgejo.invalid/team/app/pulls/7/files",
      "git@forgejo.invalid:team/app.git",
      "pull/7/head",
    ],
    ["https://pagure.invalid/app/pull-request/7", "https://pagure.invalid/app.git", "pull/7/head"],
    [
      "https://stash.invalid/projects/TEAM/repos/app/pull-requests/7/overview",
      "https://stash.invalid/scm/team/app.git",
      "pull-requests/7/from",
    ],
    [
      "https://azure.invalid/org/team/_git/app/pullrequest/7",
      "https://org@azure.invalid/org/team/_git/app",
      "pull/7/merge",
    ],
  ];
  for (const [pr, remote, ref] of HOSTS) {
    it(`is read from ${pr}`, async () => {
      const { create, main, host, first } = await withPullRequest({ ref: `refs/${ref}` });
      if (ref.endsWith("merge")) {
        const merge = git(host, "commit-tree", "fix^{tree}", "-p", "main", "-p", "fix", "-m", "M");
        git(host, "update-ref", `refs/${ref}`, merge);
      }
      git(main, "remote", "set-url", "origin", remote);
      git(main, "config", `url.${host}.insteadOf`, remote);
      assert.equal((await create({ pr })).head, first);
    });
  }
});

describe("a new branch's own name", () => {
  it("is taken as typed, however long, and checked like any other", async () => {
    const { create } = (await makeProject()).manager.worktrees;
    const newBranch = `ana/eng-1234-${"long-".repeat(12)}name`;
    assert.equal((await create({ name: "login", newBranch })).branch, newBranch);
    assert.ok((await create({ name: "login", newBranch })).existed);
    assert.equal((await create({ newBranch: "ENG-1" })).name, "eng-1");
    await rejectsWith(create({ name: "login", newBranch: "other" }), "name_taken");
    await rejectsWith(create({ name: "b", newBranch }), "branch_exists");
    await rejectsWith(create({ name: "b", newBranch: "x", branch: "main" }), "conflicting_options");
    for (const bad of ["", "a b", "--force", "HEAD", "refs/heads/x", "a..b"])
      await rejectsWith(create({ name: "b", newBranch: bad }), "invalid_name");
  });
});
