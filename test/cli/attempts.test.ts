import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeScenario } from "../core/integration/scenario";
import { eventually, git, read, temporaryFolder, write } from "../support/sandbox";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

const agent = (script: string) => [process.execPath, "-e", script, "${prompt}"];
const writes = (text: string) =>
  `fs.writeFileSync("b.txt", "${text} " + process.env.WTASK_NAME); console.log("Wrote ${text}");`;

async function makeTask() {
  const gate = join(temporaryFolder(), "gate");
  const waits = `const timer = setInterval(() => {
    if (fs.existsSync(${JSON.stringify(gate)})) { clearInterval(timer); ${writes("right")} }
  }, 20);`;
  const scenario = await makeScenario({
    verify: ["git grep --quiet right"],
    agents: { good: agent(writes("right")), bad: agent(writes("wrong")), slow: agent(waits) },
  });
  await scenario.manager.tasks.add({ subject: "Fix" });
  const states = async () =>
    (await scenario.manager.attempts.compare(1)).map(
      (it) => `${it.agent} ${it.outcome} ${it.verified}`,
    );
  const reaches = (...wanted: string[]) =>
    eventually(async () => (await states()).join() === wanted.join());
  return { ...scenario, states, reaches, open: () => write(join(gate, ".."), { gate: "" }) };
}

describe("wtask work --attempts", () => {
  it("tries a task with agents in turn, and the choice completes it until it is undone", async () => {
    const { main, manager, states } = await makeTask();
    const before = git(main, "rev-parse", "main");
    const args = ["1", "--attempts", "3", "--agent", "good", "--agent", "bad", "--retries", "0"];
    const [ran] = (await wtaskJson(main, "work", ...args)).tasks;
    assert.deepEqual(
      [ran.outcome, ran.message],
      ["attempted", "2 of 3 attempts passed. Choose one."],
    );
    assert.deepEqual(await states(), ["good done passed", "bad done failed", "good done passed"]);
    assert.deepEqual(await wtaskJson(main, "task", "attempts", "1"), { attempts: ran.attempts });
    assert.match(
      (await wtask(main, "task", "attempts", "1")).stdout,
      /^fix-attempt-2 +bad +done +1 file \+1 -0 +failed +\d+ s$/m,
    );

    const waiting = manager.tasks.get(1);
    const { task, removed } = await wtaskJson(main, "task", "choose", "fix-attempt-3");
    assert.deepEqual(
      [task.status, task.summary, task.work, removed],
      ["completed", "Wrote right", null, ["fix-attempt-1", "fix-attempt-2"]],
    );
    assert.equal(git(main, "rev-parse", "main"), before);

    await wtaskJson(main, "task", "choose", "--undo");
    assert.deepEqual({ ...manager.tasks.get(1), updated_at: 0 }, { ...waiting, updated_at: 0 });
    assert.equal(read(ran.attempts[1].path, "b.txt"), "wrong fix-attempt-2");
  });

  it("fails if none passes, and goes on in a failed one that is chosen", async () => {
    const { main, manager } = await makeTask();
    const { code, stdout } = await wtask(
      main,
      "work",
      "1",
      "--attempts",
      "2",
      "--agent",
      "bad",
      "--retries",
      "0",
    );
    assert.equal(code, 1);
    assert.match(stdout, /No attempt passed/);
    assert.equal((await manager.attempts.choose("fix-attempt-2")).task.status, "in_progress");
    const [ran] = (await wtaskJson(main, "work", "1", "--agent", "good")).tasks;
    assert.deepEqual([ran.outcome, ran.worktree], ["completed", "fix-attempt-2"]);
  });

  it("goes on after a kill, without running a finished attempt again", async () => {
    const { main, states, reaches, open, manager } = await makeTask();
    const run = startWtask(main, [
      "work",
      "1",
      "--attempts",
      "2",
      "--agent",
      "good",
      "--agent",
      "slow",
    ]);
    await reaches("good done passed", "slow running none");
    await eventually(async () => (await manager.worktrees.get("fix-attempt-1")).work === null);
    const turn = (await manager.worktrees.get("fix-attempt-1")).last_turn;
    run.child.kill("SIGKILL");
    await run.finished;
    open();
    await eventually(
      async () => (await manager.worktrees.get("fix-attempt-2")).used_by.length === 0,
    );
    assert.equal((await wtaskJson(main, "work")).tasks[0].outcome, "attempted");
    assert.deepEqual(await states(), ["good done passed", "slow done passed"]);
    assert.deepEqual((await manager.worktrees.get("fix-attempt-1")).last_turn, turn);
  });

  it("lets the user choose before the slowest has ended", async () => {
    const { main, reaches, open, manager } = await makeTask();
    const run = startWtask(main, [
      "--json",
      "work",
      "1",
      "--attempts",
      "2",
      "--agent",
      "good",
      "--agent",
      "slow",
    ]);
    await reaches("good done passed", "slow running none");
    await assert.rejects(manager.attempts.choose("fix-attempt-1"), { code: "removal_blocked" });
    await eventually(async () => (await manager.worktrees.get("fix-attempt-1")).work === null);
    const { path } = await manager.worktrees.get("fix-attempt-1");
    assert.equal((await manager.attempts.choose("fix-attempt-2")).task.status, "in_progress");
    open();
    assert.equal(JSON.parse((await run.finished).stdout).tasks[0].outcome, "completed");
    assert.deepEqual([manager.tasks.get(1).worktree, existsSync(path)], ["fix-attempt-2", false]);
  });

  it("refuses what it does not go with, before anything is made", async () => {
    const { main, manager, edited } = await makeTask();
    await edited("bound");
    const calls: [number, RegExp, ...string[]][] = [
      [2, /Name the task/, "--attempts", "2"],
      [2, /1 to 20/, "1", "--attempts", "0"],
      [2, /once it is chosen/, "1", "--attempts", "2", "--integrate"],
      [2, /--attempts 2/, "1", "--agent", "bad"],
      [2, /one of these agents/, "1", "--attempts", "2", "--agent", "nobody"],
      [3, /already has the worktree/, "2", "--attempts", "2"],
    ];
    for (const [expected, message, ...args] of calls) {
      const { code, stderr } = await wtask(main, "work", "--agent", "good", ...args);
      assert.match(stderr, message);
      assert.equal(code, expected);
    }
    assert.deepEqual([manager.tasks.get(1).status, manager.tasks.get(1).attempts], ["pending", []]);
  });
});
