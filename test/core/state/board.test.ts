import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import type { PullRequestState, WorktreeManager, WorktreeState } from "../../../src/core/manager";
import { commit, eventually, git, rejectsWith, write } from "../../support/sandbox";
import { projectWithAgent } from "../../support/scripted-agent";
import { lines, makeScenario, node } from "../integration/scenario";

async function cardsOf(manager: WorktreeManager, change: Partial<WorktreeState> = {}) {
  const states = await manager.worktrees.states(await manager.worktrees.list(), {
    conflicts: true,
  });
  return manager.tasks.board(
    manager.tasks.list(),
    states.map((it) => ({ ...it, ...change })),
  );
}

async function placesOf(manager: WorktreeManager, change?: Partial<WorktreeState>) {
  return (await cardsOf(manager, change)).map(({ column, step }) => `${column} ${step}`);
}

describe("the task board", () => {
  it("offers to start only what waits for nothing and is nobody's", async () => {
    const { manager } = await makeScenario();
    await manager.tasks.add({ subject: "First" });
    await manager.tasks.add({ subject: "Second", blockedBy: [1] });
    assert.deepEqual(await placesOf(manager), ["todo enter", "todo null"]);
    assert.equal((await cardsOf(manager))[1].waits_for[0].subject, "First");
    await manager.tasks.claim(1, "someone");
    assert.deepEqual(await placesOf(manager), ["in_progress null", "todo null"]);
    await manager.tasks.complete(1);
    assert.deepEqual(await placesOf(manager), ["done null", "todo enter"]);
  });

  it("follows work from its first edit to its merge, and takes unknown for unfinished", async () => {
    const { manager, edited } = await makeScenario();
    const path = await edited("one", { "b.txt": "b\n" });
    await manager.tasks.claim(1, "me");
    assert.deepEqual(await placesOf(manager), ["in_progress open"]);
    commit(path, {});
    assert.deepEqual(await placesOf(manager), ["ready merge"]);
    for (const unknown of [{ changes: null }, { merged: null }])
      assert.deepEqual(await placesOf(manager, unknown), ["in_progress open"]);
    for (const unsure of [{ conflicts: undefined }, { conflicts_unknown: "?" }, { parents: ["a"] }])
      assert.deepEqual(await placesOf(manager, unsure), ["in_progress review"]);

    await manager.tasks.complete(1);
    assert.deepEqual(await placesOf(manager), ["ready merge"]);
    await manager.integration.integrate(["one"]);
    assert.deepEqual(await placesOf(manager), ["done remove"]);
    write(path, { "late.txt": "more\n" });
    assert.deepEqual(await placesOf(manager), ["ready merge"]);
  });

  it("needs the user for a conflict with the target, a failed check and a lost folder", async () => {
    const { main, manager, committed } = await makeScenario({ verify: [node("process.exit(1)")] });
    const one = await committed("one", { "a.txt": lines({ 0: "one" }) });
    const two = await committed("two", { "a.txt": lines({ 0: "two" }) });
    assert.deepEqual(await placesOf(manager), ["ready merge", "ready merge"]);
    git(main, "merge", "wt/one");
    assert.deepEqual(await placesOf(manager), ["in_progress complete", "needs_you update"]);
    assert.throws(() => git(two, "merge", "main"));
    rmSync(one, { recursive: true });
    await committed("three", { "c.txt": "c\n" });
    await rejectsWith(manager.integration.verify("three"), "verify_failed");
    assert.deepEqual(await placesOf(manager), [
      "needs_you repair",
      "needs_you resolve",
      "needs_you open",
    ]);
  });

  it("goes by a pull request that is open", async () => {
    const { manager, committed } = await makeScenario();
    const head = git(await committed("one", { "b.txt": "b\n" }), "rev-parse", "HEAD");
    const open = { state: "open", checks: "passed", review: "approved", head };
    for (const [fields, place] of [
      [{}, "ready show_pull_request"],
      [{ checks: "pending" }, "in_progress show_pull_request"],
      [{ state: "draft" }, "in_progress show_pull_request"],
      [{ checks: "failed" }, "needs_you show_feedback"],
      [{ review: "changes_requested" }, "needs_you show_feedback"],
      [{ state: "merged" }, "in_progress complete"],
    ] as const) {
      const pr = { ...open, ...fields } as PullRequestState;
      assert.deepEqual(await placesOf(manager, { pr }), [place]);
    }
  });

  it("shows a worktree without a task only if it has an agent", async () => {
    const { manager } = await makeScenario();
    await manager.worktrees.create({ name: "loose" });
    assert.deepEqual(await placesOf(manager), []);
    await manager.agents.report("loose", "waiting");
    await manager.tasks.add({ subject: "Next" });
    assert.deepEqual(await placesOf(manager), ["todo start_agent", "needs_you open"]);
  });

  it("follows a run through the tasks", async () => {
    const script = `await until("go"); put(id === 1 ? "good" : "bug")`;
    const { manager, open, turns } = await projectWithAgent(script, [[], []]);
    const run = manager.work.run(manager.work.plan({ retries: 0 }));
    await eventually(() => turns(1).length + turns(2).length === 2);
    const during = await placesOf(manager).finally(() => open("go"));
    await run;
    assert.deepEqual(during, ["in_progress show_output", "in_progress show_output"]);
    assert.deepEqual(await placesOf(manager), ["ready merge", "needs_you reply"]);
  });

  it("keeps attempts on their task's card until one is chosen", async () => {
    const { manager } = await projectWithAgent(`put("good")`, [[]]);
    await manager.work.run(manager.work.plan({ ids: [1], attempts: 2 }));
    const [card] = await cardsOf(manager);
    assert.deepEqual(await placesOf(manager), ["needs_you compare"]);
    assert.deepEqual(
      card.attempts.map(({ worktree, step }) => `${worktree.name} ${step}`),
      ["job-1-attempt-1 choose", "job-1-attempt-2 choose"],
    );
    const columnsOf = (it: typeof card) =>
      it.attempts.map(({ worktree }) => manager.tasks.columnOfWorktree(worktree, it));
    assert.deepEqual(columnsOf(card), ["needs_you", "needs_you"]);

    // While one is still at work, the other neither needs the user nor can be merged.
    const [first, second] = card.attempts.map(({ worktree }) => worktree);
    const [early] = manager.tasks.board(manager.tasks.list(), [
      { ...first, work: null, needs_user: null },
      { ...second, work: "agent", needs_user: null },
    ]);
    assert.deepEqual(columnsOf(early), ["in_progress", "in_progress"]);
  });
});
