import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { eventually, itOnUnix, rejectsWith, temporaryFolder } from "../../support/sandbox";
import { withEnvironment, write } from "../../support/sandbox";
import { configure, IDLE, listen, node, projectWithTask } from "./support";

describe("starting an agent", () => {
  it("gives it the task as one argument, with where it is and from which base", async () => {
    const subject = "--help $(touch x) `y` $& ${prompt} 登录";
    const { manager, main, path } = await projectWithTask({}, subject);
    const echo = node("console.log(JSON.stringify(process.argv.slice(1)))", "${prompt}");
    configure(main, { agents: { echo } });
    const heard = listen();
    await manager.agents.startAgent("fix", "echo", heard);

    const [prompt, ...rest] = JSON.parse(heard.text);
    assert.deepEqual(rest, []);
    assert.ok(prompt.startsWith(`Task #1: ${subject}`));
    assert.ok(prompt.includes(`at ${path}, on the branch wt/fix, started from main`));
    assert.equal(manager.tasks.get(1).status, "in_progress");
    assert.equal((await manager.worktrees.get("fix")).agent.state, "finished");
  });

  it("makes a kept worktree active again, with no closeout", async () => {
    const { manager, main } = await projectWithTask();
    await manager.worktrees.keep("fix", { reason: "Later" });
    configure(main, { agents: { quick: node("0") } });
    await manager.agents.startAgent("fix", "quick");
    const { status, closeout } = await manager.worktrees.get("fix");
    assert.deepEqual([status, closeout], ["active", null]);
  });

  it("fits the longest description on a command line, and records a failure", async () => {
    const { manager, main } = await projectWithTask();
    await manager.tasks.edit(1, { description: "登".repeat(100_000) });
    const script = "console.log(process.argv[1]); process.exitCode = 3";
    configure(main, { agents: { fails: node(script, "${prompt}") } });
    const heard = listen();
    await manager.agents.startAgent("fix", "fails", heard);
    assert.match(heard.text, /wtask task show 1/);
    const { agent } = await manager.worktrees.get("fix");
    assert.deepEqual([agent.state, agent.exit_code], ["failed", 3]);
  });

  it("follows its reports, admits no second agent, and can be stopped", async () => {
    const { manager, main } = await projectWithTask();
    // On Windows, whatever is ended has this exit code.
    const idle = node(`process.on("SIGTERM", () => process.exit(1)); ${IDLE}`);
    configure(main, { agents: { idle } });
    const state = async () => (await manager.worktrees.get("fix")).agent.state;
    const heard = listen();
    const running = manager.agents.startAgent("fix", "idle", heard);
    await eventually(() => heard.text);
    assert.equal(await state(), "running");
    await manager.agents.report("fix", "waiting");
    await rejectsWith(manager.agents.startAgent("fix", "idle"), "agent_running");
    assert.equal(await state(), "waiting");
    await manager.agents.stop("fix");
    await running;
    assert.equal(await state(), "stopped");
  });

  it("shows the report of an agent that we did not start until the user visits", async () => {
    const { manager } = await projectWithTask();
    await manager.agents.report("fix", "waiting");
    assert.equal((await manager.worktrees.get("fix")).agent.state, "waiting");
    await manager.worktrees.enter("fix");
    assert.equal((await manager.worktrees.get("fix")).agent, null);
  });

  itOnUnix("offers the configured agents, and the well-known ones on the PATH", async () => {
    const { manager, main } = await projectWithTask();
    const bin = temporaryFolder();
    await withEnvironment({ PATH: bin }, async () => {
      assert.throws(() => manager.agents.choose(), { code: "no_agent" });
      write(bin, { gemini: "" });
      chmodSync(join(bin, "gemini"), 0o755);
      assert.equal(manager.agents.choose().name, "gemini");
      configure(main, { agents: { mine: ["mine"] } });
      assert.throws(() => manager.agents.choose(), { message: /mine, gemini/ });
    });
  });
});
