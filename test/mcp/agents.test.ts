import assert from "node:assert/strict";
import { configure, node, projectWithTask } from "../core/agents/support";
import { eventually, read, write } from "../support/sandbox";
import { closeClients, connect } from "./client";

/** Notes its prompt, and ends once there is a file "go". */
const AGENT = `const fs = require("fs");
  fs.appendFileSync("heard", process.argv[1] + "\\n");
  setInterval(() => fs.existsSync("go") && (console.log("All done"), process.exit()), 10);`;

async function projectWithAgent() {
  const project = await projectWithTask({ heard: "" });
  configure(project.main, { agents: { scripted: node(AGENT, "${prompt}") } });
  return project;
}

describe("a lead's agents", () => {
  afterEach(closeClients);

  it("get a worktree, take messages, and outlive the lead's server", async () => {
    const { main, manager } = await projectWithAgent();
    await manager.tasks.add({ subject: "Add search" });
    const first = await connect(main, undefined, { args: ["--answer-within", "60"] });
    const { name, delivery } = await first.call("worktree_agent", {
      task_id: 2,
      agent: "scripted",
    });
    assert.equal(delivery, "started");
    const { path } = await manager.worktrees.get(name);
    try {
      await eventually(() => read(path, "heard").includes("Add search"));
      await first.refuses("worktree_agent", { name }, /message_needed/);
      const sent = await first.call("worktree_agent", { name, message: "Also $(this)" });
      assert.equal(sent.delivery, "queued");
      await first.client.close();
      const hasty = await connect(main, undefined, { args: ["--answer-within", "0.1"] });
      assert.equal((await hasty.call("wait", { names: [name] })).agents[0].at_work, true);
    } finally {
      write(path, { go: "" });
    }
    const [agent] = (await (await connect(main)).call("wait", { names: [name] })).agents;
    assert.deepEqual(
      [agent.at_work, agent.undelivered, agent.last_turn.outcome],
      [false, 0, "done"],
    );
    assert.match(agent.last_turn.summary, /All done/);
    assert.match(read(path, "heard"), /Also \$\(this\)/);
  });

  it("are waited for from the moment that they are started", async () => {
    const { main, path } = await projectWithAgent();
    write(path, { go: "" });
    const { call } = await connect(main);
    await call("worktree_agent", { name: "fix", agent: "scripted" });
    assert.equal((await call("wait", { names: ["fix"] })).agents[0].last_turn.outcome, "done");
  });

  it("are not waited for while a teammate's server is gone", async () => {
    const { main } = await projectWithAgent();
    const lead = await connect(main, undefined, { args: ["--answer-within", "0.1"] });
    const isAtWork = async () => (await lead.call("wait", { names: ["fix"] })).agents[0].at_work;
    const first = await connect(main, "one");
    await first.call("task_claim", { task_id: 1 });
    assert.equal(await isAtWork(), true);
    await first.client.close();
    await eventually(async () => !(await isAtWork()));
    await connect(main, "one");
    await eventually(isAtWork);
  });

  it("pass over no blocker and no claim, with or without a message", async () => {
    const { main, manager, path } = await projectWithAgent();
    await manager.tasks.add({ subject: "First" });
    await manager.tasks.edit(1, { blockedBy: [2] });
    await manager.tasks.claim(2, "someone");
    const { refuses } = await connect(main);
    for (const more of [{ agent: "scripted" }, { agent: "scripted", message: "Go" }]) {
      await refuses("worktree_agent", { name: "fix", ...more }, /task_blocked/);
      await refuses("worktree_agent", { task_id: 2, ...more }, /task_claimed/);
    }
    await refuses("worktree_agent", {}, /either/);
    await refuses("wait", {}, /either/);
    assert.deepEqual([read(path, "heard"), manager.tasks.get(2).worktree], ["", null]);
  });
});
