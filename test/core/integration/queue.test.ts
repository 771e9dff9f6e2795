import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, write } from "../../support/sandbox";
import { lines, makeScenario, node } from "./scenario";

const verify = [node("console.log('checked'); if (fs.existsSync('bad')) process.exit(7)")];
const outcomes = ({ integrations }) => integrations.map((it) => `${it.name} ${it.outcome}`);

describe("a queue of integrations", () => {
  it("goes on past each failure, and removes only those that landed", async () => {
    const { main, manager, committed } = await makeScenario({ verify });
    const paths = [
      await committed("one", { "a.txt": lines({ 2: "one" }) }),
      await committed("bad", { bad: "" }),
      await committed("clash", { "a.txt": lines({ 2: "clash" }) }),
      await committed("two", { two: "" }),
    ];
    const heard: string[] = [];
    const report = await manager.workflows.mergeAndRemove(
      ["one", "bad", "clash", "two"],
      {},
      {
        onTurn: (name) => heard.push(name),
        onOutput: (text) => text.includes("checked") && heard.push("output"),
      },
    );
    assert.deepEqual(outcomes(report), ["one landed", "bad failed", "clash failed", "two landed"]);
    assert.deepEqual(
      [report, ...report.integrations].map(({ error }) => error?.code),
      ["verify_failed", undefined, "verify_failed", "integration_conflict", undefined],
    );
    assert.equal(heard.join(" "), "one output bad output clash two output");
    assert.deepEqual(paths.map(existsSync), [false, true, true, false]);
    assert.deepEqual(
      manager.tasks.list().map(({ status }) => status === "completed"),
      [true, false, false, true],
    );
    assert.deepEqual([existsSync(join(main, "two")), existsSync(join(main, "bad"))], [true, false]);
  });

  it("lands a stack bottom first, and skips only what builds on a failure", async () => {
    const { main, manager, integration, committed, configure } = await makeScenario({ verify });
    await committed("low", { bad: "" });
    for (const [name, below] of [
      ["mid", "low"],
      ["top", "mid"],
    ]) {
      const { path } = await manager.worktrees.create({ name, from: `wt/${below}` });
      commit(path, { [name]: "" });
    }
    await committed("free", { free: "" });
    const refusal = await integration.integrate(["free", "top"]).catch((error) => error);
    assert.deepEqual([refusal.kind, refusal.code], ["refused", "parent_not_landed"]);
    assert.ok(!existsSync(join(main, "free")));

    const report = await integration.integrate(["top", "low", "mid", "free"]);
    assert.deepEqual(outcomes(report), ["low failed", "mid skipped", "top skipped", "free landed"]);
    assert.deepEqual(report.integrations[1].waits_for, ["low"]);
    configure({});
    const again = await manager.workflows.mergeAndRemove(["mid", "top", "low"], {
      strategy: "squash",
    });
    assert.deepEqual(outcomes(again), ["low landed", "mid landed", "top landed"]);
    assert.deepEqual([again.error, again.removed.length], [null, 3]);
  });

  it("goes on past a worktree that is missing or in an unfinished merge", async () => {
    const { main, manager, integration, committed } = await makeScenario();
    rmSync(await committed("gone", { gone: "" }), { recursive: true });
    const paused = await committed("paused", { paused: "" });
    const above = await manager.worktrees.create({ name: "above", from: "wt/paused" });
    write(above.path, { unsaved: "" });
    await committed("good", { good: "" });
    commit(main, { later: "" });
    git(paused, "merge", "--no-commit", "main");
    const report = await integration.integrate(["gone", "paused", "above", "good"]);
    assert.deepEqual(outcomes(report), [
      "gone failed",
      "paused failed",
      "above skipped",
      "good landed",
    ]);
    assert.deepEqual(
      report.integrations.map(({ error }) => error?.code),
      ["worktree_unhealthy", "operation_paused", undefined, undefined],
    );
  });

  it("ends at a cancel, removes nothing, and takes that for no failure of the worktree", async () => {
    const { manager, committed } = await makeScenario({ verify });
    for (const name of ["one", "two", "three"]) await committed(name, { [name]: "" });
    const stopper = new AbortController();
    const onTurn = (name: string) => name === "two" && stopper.abort();
    const controls = { signal: stopper.signal, onTurn };
    const report = await manager.workflows.mergeAndRemove(["one", "two", "three"], {}, controls);
    assert.deepEqual(outcomes(report), ["one landed", "two failed", "three skipped"]);
    assert.deepEqual([report.error.code, report.removed], ["cancelled", []]);
    assert.equal((await manager.worktrees.get("two")).integration_failure, null);
  });

  it("remembers why a worktree failed, until it has a new commit or lands", async () => {
    const { main, manager, integration, committed, configure } = await makeScenario({ verify });
    const path = await committed("bad", { bad: "" });
    const failure = async () => (await manager.worktrees.get("bad")).integration_failure;
    await integration.integrate(["bad"]);
    assert.equal((await failure()).code, "verify_failed");
    assert.match((await failure()).message, /exit code 7/);
    commit(path, { other: "" });
    assert.equal(await failure(), null);
    await integration.integrate(["bad"]);
    assert.equal((await failure()).target, "main");
    git(main, "merge", "wt/bad");
    assert.equal((await manager.worktrees.status("bad")).integration_failure, null);
    git(main, "reset", "--hard", "ORIG_HEAD");
    configure({});
    await integration.integrate(["bad"]);
    assert.equal(await failure(), null);
  });

  it("warns before it commits the files of an agent at work, and can leave just those out", async () => {
    const { main, manager, integration, edited, committed, warnings } = await makeScenario();
    const busy = await committed("busy", { first: "" });
    write(busy, { half: "" });
    await edited("idle", { idle: "" });
    await manager.agents.report("busy", "running");
    const { details } = await integration.integrate(["busy"]).catch((error) => error);
    assert.match(String(details.warning), /still at work in "busy"/);

    await integration.integrate(["busy", "idle"], { commit: "Work", leaveUncommittedIn: [busy] });
    assert.deepEqual(
      ["first", "half", "idle"].map((file) => existsSync(join(main, file))),
      [true, false, true],
    );
    assert.doesNotMatch(warnings.join(), /still at work/);
    await integration.integrate(["busy"], { commit: "Work" });
    assert.match(warnings.join(), /still at work in "busy"/);
  });
});

describe("a task whose work the target took back", () => {
  for (const strategy of ["merge", "squash", "rebase"] as const) {
    it(`is known after a ${strategy}, also once its worktree and branch are gone`, async () => {
      const { main, manager, integration, committed } = await makeScenario();
      await committed("one", { "a.txt": lines({ 2: "one" }) }, { one: "1" });
      await committed("two", { two: "2" });
      commit(main, { later: "" });
      const { integrations, removed } = await manager.workflows.mergeAndRemove(["one", "two"], {
        strategy,
      });
      assert.equal(await manager.upkeep.deleteMergedBranch(removed[0]), "wt/one");
      commit(main, { two: "built on" });
      assert.deepEqual(await integration.tasksTakenBack(), []);

      git(main, "revert", "--no-edit", "-m1", integrations[0].commit);
      assert.deepEqual(await integration.tasksTakenBack(), [1]);
      commit(main, { unrelated: "" });
      assert.deepEqual(await integration.tasksTakenBack(), [1]);
      git(main, "revert", "--no-edit", "HEAD~");
      assert.deepEqual(await integration.tasksTakenBack(), []);
      git(main, "reset", "--hard", integrations[0].commit);
      assert.deepEqual(await integration.tasksTakenBack(), [2]);
    });
  }
});
