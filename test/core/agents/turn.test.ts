import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { eventually, hasEnded, itOnUnix, read, rejectsWith } from "../../support/sandbox";
import { temporaryFolder, withEnvironment, write } from "../../support/sandbox";
import { configure, IDLE, listen, node, projectWithTask } from "./support";

const KEEPS_PROMPT = `fs.writeFileSync("prompt.txt", process.argv[1]);`;

async function projectWithAgent(script: string, config = {}) {
  const project = await projectWithTask();
  configure(project.main, { agents: { mine: node(script, "${prompt}") }, ...config });
  const { agents, worktrees, servers } = project.manager;
  return {
    ...project,
    agents,
    state: async () => (await worktrees.get("fix")).agent.state,
    log: async () => (await servers.readLogs("fix", { only: "(agent)", lines: 1e6 }))[0].output,
    prompt: () => read(project.path, "prompt.txt"),
  };
}

describe("an unattended turn", () => {
  it("gives the task, the ports and the stash, and a follow-up the task and the message", async () => {
    const script = `${KEEPS_PROMPT} console.log("On", process.env.WTASK_PORT); console.error("noise")`;
    const { agents, manager, prompt, log } = await projectWithAgent(script);
    const first = await agents.runTurn("fix");
    assert.deepEqual([first.outcome, first.exit_code, first.cost_usd], ["done", 0, null]);
    assert.match(first.summary, /^On \d+$/);
    assert.ok(prompt().includes(`Your ports are ${first.summary.slice(3)} to `));
    assert.match(prompt(), /^Task #1: Fix login[^]*share one stash/);

    const message = "--help ${tmp} ${prompt} $&";
    await agents.runTurn("fix", { message });
    assert.ok(prompt().startsWith("Task #1") && prompt().endsWith(message));
    assert.equal((await log()).match(/── mine: done after/g).length, 2);
    const { last_turn, used_by } = await manager.worktrees.get("fix");
    assert.ok(last_turn.total_seconds > last_turn.seconds);
    assert.deepEqual(used_by, []);
  });

  it("hands over a message that no command line holds, in a file", async () => {
    const { agents, prompt } = await projectWithAgent(KEEPS_PROMPT);
    const message = "登".repeat(200_000);
    assert.equal((await agents.runTurn("fix", { message })).outcome, "done");
    assert.equal(read(/Read all of it in (.*)$/.exec(prompt())[1]), message);
  });

  it("fails with the cause, also of a program that is missing", async () => {
    const { agents, main, state } = await projectWithAgent(
      `console.log("Working"); console.error("No key"); process.exitCode = 3`,
    );
    const turn = await agents.runTurn("fix");
    assert.deepEqual([turn.outcome, turn.exit_code, turn.summary], ["failed", 3, "No key"]);
    configure(main, { agents: { mine: ["no-such-agent"] } });
    assert.match((await agents.runTurn("fix")).summary, /"no-such-agent" was not found/);
    assert.equal(await state(), "failed");
  });

  it("ends at a timeout, a stop or an abort, and waits for nobody meanwhile", async () => {
    const { agents, state } = await projectWithAgent(IDLE);
    assert.equal((await agents.runTurn("fix", { timeoutSeconds: 0.2 })).outcome, "timed_out");

    let heard = listen();
    const stopped = agents.runTurn("fix", {}, heard);
    await eventually(() => heard.text);
    await agents.report("fix", "waiting");
    assert.equal(await state(), "running");
    await rejectsWith(agents.runTurn("fix"), "agent_running");
    await agents.stop("fix");
    assert.equal((await stopped).outcome, "stopped");

    heard = listen();
    const stopper = new AbortController();
    const aborted = agents.runTurn("fix", {}, { ...heard, signal: stopper.signal });
    await eventually(() => heard.text);
    stopper.abort();
    await rejectsWith(aborted, "cancelled");
    await hasEnded(Number(heard.text));
    assert.equal(await state(), "stopped");
  });

  it("keeps a bounded log over many turns", async () => {
    const { agents, log } = await projectWithAgent(`console.log("line\\n".repeat(80_000) + "End")`);
    for (let turn = 0; turn < 5; turn++) await agents.runTurn("fix");
    const kept = await log();
    assert.ok(kept.length < 1_300_000);
    assert.match(kept.slice(-100), /End\s+── mine: done/);
  });

  it("tells of a failed setup", async () => {
    const { agents, manager, prompt } = await projectWithAgent(KEEPS_PROMPT, { setup: ["exit 7"] });
    await rejectsWith(manager.setup.run("fix"), "setup_failed");
    await agents.runTurn("fix");
    assert.match(prompt(), /setup of this worktree failed at this step: exit 7/);
  });

  it("does not start after a cancelled setup, unless the user knew of it", async () => {
    const setup = [`node -e "console.log('begun'); setInterval(() => {}, 1000)"`];
    const { agents, manager, prompt } = await projectWithAgent(KEEPS_PROMPT, { setup });
    const [heard, stopper] = [listen(), new AbortController()];
    const settingUp = manager.setup.run("fix", { ...heard, signal: stopper.signal });
    await eventually(() => /^begun/m.test(heard.text));
    const onProgress = () => stopper.abort();
    await Promise.all([
      rejectsWith(
        agents.startAgent("fix", "mine", { onProgress }, { anyway: true }),
        "setup_cancelled",
      ),
      rejectsWith(settingUp, "cancelled"),
    ]);
    await rejectsWith(agents.runTurn("fix"), "setup_cancelled");
    assert.equal(manager.tasks.get(1).status, "pending");

    await agents.startAgent("fix", "mine", {}, { anyway: true });
    assert.match(prompt(), /setup of this worktree was cancelled/);
  });

  itOnUnix("is refused to an agent with no narrow mode, until it is configured", async () => {
    const { manager, main } = await projectWithTask();
    const bin = temporaryFolder();
    write(bin, { aider: "#!/bin/sh\n" });
    chmodSync(join(bin, "aider"), 0o755);
    await withEnvironment({ PATH: bin + delimiter + process.env.PATH }, async () => {
      const run = () => manager.agents.runTurn("fix", { agent: "aider" });
      await rejectsWith(run(), "agent_not_unattended");
      configure(main, { agents: { aider: ["aider", "--yes-always", "--message", "${prompt}"] } });
      assert.equal((await run()).outcome, "done");
    });
  });
});
