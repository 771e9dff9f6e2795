import assert from "node:assert/strict";
import { pullRequestHead } from "../../../src/core/hosts/pull-request-head";
import { openRepository } from "../../../src/core/model/open-repository";
import { cloneRepository, commit, git, rejectsWith } from "../../support/sandbox";
import { describeOnBoth, makeHostedProject } from "./support";

const files = {
  ".github/PULL_REQUEST_TEMPLATE.md": "## For github\n",
  ".gitlab/merge_request_templates/Default.md": "## For gitlab\n",
};

describeOnBoth("opening a pull request", (kind) => {
  it("has the task's title, the closing reference and the template, and is opened once", async () => {
    const { host, manager, forge, committed } = await makeHostedProject(kind, { files });
    host.addIssue({ title: '@file "$(x)" {owner} :id' });
    const task = await forge.addIssueTask(await forge.lookUp("1"), { agreed: true });
    await committed("fix", { taskId: task.id });
    const opened = await forge.openPullRequest("fix", { draft: true });
    assert.deepEqual([opened.created, opened.pr.state], [true, "draft"]);
    assert.partialDeepStrictEqual(host.pulls, [
      {
        title: host.issues[0].title,
        body: `Closes #1\n\n## For ${kind}`,
        branch: "wt/fix",
        base: "main",
        draft: true,
      },
    ]);
    assert.deepEqual((await manager.worktrees.status("fix")).pr, opened.pr);
    assert.equal((await forge.openPullRequest("fix")).created, false);
  });

  it("puts no title that is kept from agents where a merge would copy it into the history", async () => {
    const { host, forge, committed } = await makeHostedProject(kind);
    host.addIssue({ title: "Stranger's title" });
    await committed("fix", { taskId: (await forge.addIssueTask(await forge.lookUp("1"))).id });
    await forge.openPullRequest("fix");
    assert.partialDeepStrictEqual(host.pulls, [{ title: "Add fix", body: "Closes #1" }]);
  });

  it("goes against the branch of a checked-out pull request below it, unless a fork has that", async () => {
    const { host, manager, forge, committed } = await makeHostedProject(kind);
    const author = cloneRepository(host.bare);
    commit(author, { "theirs.txt": "1" });
    git(author, "push", "origin", "HEAD:refs/heads/theirs", "HEAD:refs/pull/7/head");
    const below = host.addPull({ number: 7, branch: "theirs", source: "stranger/app" });
    await manager.workflows.createAndSetUp({ pr: "7", trust: true }, { trust: true });
    await committed("above", { from: "wt/pr-7" });
    await rejectsWith(forge.openPullRequest("above"), "parent_not_pushed", /in a fork/);
    below.source = "acme/app";
    assert.equal((await forge.openPullRequest("above")).pr.base, "theirs");
  });

  it("goes against a parent's branch, which it does not push unasked", async () => {
    const { host, forge, committed } = await makeHostedProject(kind);
    await committed("below");
    await committed("above", { from: "wt/below" });
    await rejectsWith(forge.openPullRequest("above"), "parent_not_pushed");
    assert.equal(git(host.bare, "branch", "--list", "wt/*"), "");
    await forge.openPullRequest("below");
    await forge.openPullRequest("above");
    assert.deepEqual(
      host.pulls.map(({ title, base }) => [title, base]),
      [
        ["Add below", "main"],
        ["Add above", "wt/below"],
      ],
    );
  });

  it("goes from a fork to the original, and the host names the fork's branch", async () => {
    const { host, main, forge, committed, refreshed } = await makeHostedProject(kind, {
      fork: "me/app",
    });
    await committed("fix");
    const { pr } = await forge.openPullRequest("fix");
    assert.equal(host.pulls[0].source, "me/app");
    assert.equal((await refreshed("fix")).pr?.number, pr.number);
    await committed("above", { from: "wt/fix" });
    await rejectsWith(forge.openPullRequest("above"), "parent_not_pushed", /in a fork/);

    const repo = await openRepository(main, {});
    const head = { branch: "wt/fix", url: git(main, "config", "remote.origin.url"), open: true };
    assert.deepEqual(await pullRequestHead(repo, "upstream", 1), { ...head, canPush: false });
    host.pulls[0].maintainersMayPush = true;
    assert.deepEqual(await pullRequestHead(repo, "upstream", 1), { ...head, canPush: true });
  });

  it("says that the branch was pushed when the host then refuses", async () => {
    const { host, forge, committed } = await makeHostedProject(kind);
    await committed("fix");
    host.trouble = { status: 403, body: { message: "Archived" } };
    await rejectsWith(
      forge.openPullRequest("fix"),
      "host_failed",
      /wt\/fix was pushed, but.*Archived/,
    );
  });
});
