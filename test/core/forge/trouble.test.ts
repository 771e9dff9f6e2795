import assert from "node:assert/strict";
import { eventually, rejectsWith, withEnvironment } from "../../support/sandbox";
import { describeOnBoth, makeHostedProject } from "./support";

describeOnBoth("a host in trouble", (kind) => {
  it("leaves the last answer standing, and says why it is old", async () => {
    const { host, pushed, refreshed } = await makeHostedProject(kind);
    await pushed("fix");
    host.addPull({ branch: "wt/fix", checks: [{ name: "test", state: "failed" }] });
    const { pr } = await refreshed("fix");
    assert.equal(pr?.checks, "failed");
    for (const [trouble, reason] of [
      [{ status: 401, body: {} }, /not logged in.*auth login --hostname code\.example\.test/],
      [{ status: 403, body: { message: "Single sign-on" } }, /Single sign-on \(HTTP 403\)/],
      [{ body: "<html>A proxy</html>" }, /not understood/],
      [{ body: { data: {}, errors: [{ type: "FORBIDDEN", message: "No checks" }] } }, /No checks/],
    ] as const) {
      host.trouble = trouble;
      const after = await refreshed("fix");
      assert.deepEqual(after.pr, pr);
      assert.match(after.pr_unknown ?? "", reason);
    }
    host.trouble = null;
    assert.equal((await refreshed("fix")).pr_unknown, null);
    host.close();
    assert.match((await refreshed("fix")).pr_unknown ?? "", /could not be reached/);
  });

  it("is not waited for by the list, and is given up on or cancelled when it hangs", async () => {
    const { host, manager, forge, pushed, refreshed } = await makeHostedProject(kind);
    await pushed("fix");
    host.trouble = "hang";
    const stopper = new AbortController();
    const asking = forge.refresh({ signal: stopper.signal });
    await eventually(() => host.requests.length);
    assert.equal((await manager.worktrees.status("fix")).pr, null);
    stopper.abort();
    await rejectsWith(asking, "cancelled");
    const after = await withEnvironment({ WTASK_FORGE_TIMEOUT: "0.5" }, () => refreshed("fix"));
    assert.match(after.pr_unknown ?? "", /did not answer in time/);
  });

  const reset = Math.round(Date.now() / 1000) + 3600;
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) };
  const limits = {
    github: { headers: spent, body: { errors: [{ type: "RATE_LIMITED", message: "Limit" }] } },
    gitlab: { status: 429, headers: { "ratelimit-reset": String(reset) }, body: "Retry later" },
  };

  it("is asked nothing until its rate limit ends", async () => {
    const { host, forge, pushed, refreshed } = await makeHostedProject(kind);
    await pushed("fix");
    host.trouble = limits[kind];
    assert.match((await refreshed("fix")).pr_unknown ?? "", /no more requests until/);
    host.trouble = null;
    await refreshed("fix");
    await assert.rejects(
      forge.lookUp("1"),
      (error: { details: { until: number } }) => Math.round(error.details.until) === reset,
    );
    assert.equal(host.starts, 1);
  });
});
