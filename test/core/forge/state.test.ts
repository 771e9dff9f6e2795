import assert from "node:assert/strict";
import { openManager } from "../../support/manager";
import { git } from "../../support/sandbox";
import { describeOnBoth, makeHostedProject } from "./support";

describeOnBoth("a pull request's state", (kind) => {
  it("takes one request a minute for all pushed worktrees, and names no other", async () => {
    const { host, main, manager, forge, committed, pushed, refreshed } =
      await makeHostedProject(kind);
    await committed("private");
    await forge.refresh();
    assert.equal(host.starts, 0);
    await pushed("a");
    await pushed("b");
    const pull = host.addPull({ branch: "wt/a", draft: true, review: "required" });
    host.addPull({
      branch: "wt/b",
      review: "changes_requested",
      checks: [{ name: "test", state: "failed" }],
    });
    const other = (await openManager(main)).manager;
    await Promise.all([forge.refresh(), other.forge.refresh()]);
    await forge.refresh();
    assert.equal(host.requests.length, 1);
    assert.doesNotMatch(host.requests[0].body, /private/);
    const states = (await manager.worktrees.list()).flatMap(({ pr }) =>
      pr ? `${pr.state} ${pr.checks} ${pr.review}` : [],
    );
    assert.deepEqual(states, ["draft none required", "open failed changes_requested"]);

    Object.assign(pull, {
      state: "closed",
      review: "approved",
      checks: [{ name: "test", state: "pending" }],
    });
    assert.partialDeepStrictEqual((await refreshed("a")).pr, {
      state: "closed",
      checks: "pending",
      review: "approved",
    });
  });

  it("is not approved while a review is in the way, beside other obstacles", async () => {
    const { host, pushed, refreshed } = await makeHostedProject(kind);
    await pushed("fix");
    const threads = [{ path: "a.ts", line: 1, notes: ["No"] }];
    const pull = host.addPull({ branch: "wt/fix", threads });
    for (const review of ["changes_requested", "required"] as const) {
      pull.review = review;
      assert.equal((await refreshed("fix")).pr?.review, review);
    }
  });

  it("is not that of a fork's branch or an old one of the same name, on whichever page", async () => {
    const { host, main, pushed, refreshed } = await makeHostedProject(kind);
    host.pageSize = 2;
    await pushed("fix");
    const old = { createdAt: "2020-01-01T00:00:00Z", head: git(main, "rev-parse", "HEAD") };
    host.addPull({ branch: "wt/fix", state: "closed", ...old });
    host.addPull({ branch: "wt/fix", source: "stranger/app" });
    assert.equal((await refreshed("fix")).pr, null);
    const own = host.addPull({ branch: "wt/fix" });
    for (const source of ["one/app", "two/app"]) host.addPull({ branch: "wt/fix", source });
    assert.equal((await refreshed("fix")).pr?.number, own.number);

    own.state = "closed";
    const again = host.addPull({ branch: "wt/fix" });
    assert.equal((await refreshed("fix")).pr?.number, again.number);
  });

  it("is found by its number for one that is checked out", async () => {
    const { host, manager, refreshed } = await makeHostedProject(kind);
    git(host.bare, "update-ref", "refs/pull/7/head", "main");
    host.addPull({ number: 7, branch: "theirs", source: "stranger/app" });
    await manager.worktrees.create({ pr: "7" });
    assert.partialDeepStrictEqual((await refreshed("pr-7")).pr, { number: 7, state: "open" });
  });
});
