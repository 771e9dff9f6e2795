import assert from "node:assert/strict";
import { recordingAgent } from "../core/agents/recording-agent";
import { configure, projectWithTask } from "../core/agents/support";
import { eventually, itOnUnix } from "../support/sandbox";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

async function project() {
  const made = await projectWithTask();
  const bot = recordingAgent();
  configure(made.main, { agents: bot.agents });
  const send = (...args: string[]) => wtaskJson(made.main, "agent", "send", "fix", ...args);
  const settled = () =>
    eventually(async () => {
      const { used_by, messages } = await made.manager.worktrees.get("fix");
      return used_by.length === 0 && messages.queued === 0 && messages;
    });
  return { ...made, bot, send, settled };
}

describe("wtask agent send", () => {
  it("returns when the turn has ended, and keeps the message as text", async () => {
    const { main, bot, send } = await project();
    const text = "--yes $(touch x) ${prompt} $& `id`\n/exit";
    assert.equal((await send("--", text)).delivery, "answered");
    assert.match(bot.prompts()[0], /^Task #1: Fix login/);
    assert.ok(bot.prompts()[0].endsWith(`\n${text}`));
    for (const args of [[], [" "], ["hi", "--again"], ["--comments"]])
      assert.notEqual((await wtask(main, "agent", "send", "fix", ...args)).code, 0);
    assert.equal(bot.prompts().length, 1);
  });

  it("queues for an agent at work, which gets all in order when its turn ends", async () => {
    const { main, bot, send } = await project();
    bot.set("hold");
    const { finished } = startWtask(main, ["agent", "start", "fix"]);
    await bot.turn(1);
    for (const text of ["one", "two"]) assert.equal((await send(text)).delivery, "queued");
    assert.equal(bot.prompts().length, 1);
    bot.unset("hold");
    assert.equal((await finished).code, 0);
    assert.match(bot.prompts()[1], /^Task #1[^]*\none\n\ntwo$/);
    assert.equal(bot.prompts().length, 2);
  });

  it("starts no new turn after Stop, and keeps what was queued", async () => {
    const { main, bot, send } = await project();
    bot.set("hold");
    const { finished } = startWtask(main, ["agent", "send", "fix", "one"]);
    await bot.turn(1);
    await send("two");
    await wtaskJson(main, "agent", "stop", "fix");
    assert.match((await finished).stderr, /was stopped/);
    const { messages } = await wtaskJson(main, "agent", "messages", "fix");
    assert.deepEqual(
      messages.map(({ text, state }) => `${text} ${state}`),
      ["one unanswered", "two queued"],
    );
    assert.equal(bot.prompts().length, 1);
  });

  itOnUnix("loses no message and repeats none when the sender is killed", async () => {
    const { main, bot, send, settled } = await project();
    bot.set("hold");
    const { child } = startWtask(main, ["agent", "send", "fix", "one"]);
    await bot.turn(1);
    await send("two");
    child.kill("SIGKILL");
    await eventually(() => child.signalCode);
    // The agent has outlived it, and is still at work.
    assert.equal((await send("three")).delivery, "queued");
    bot.unset("hold");
    assert.match(await bot.turn(2), /Follow-up:\n\ntwo\n\nthree$/);
    assert.deepEqual(await settled(), { queued: 0, unanswered: 1 });
    assert.equal(bot.prompts().length, 2);
  });

  it("gives a waiting agent's hook the message, once", async () => {
    const { path, send, bot } = await project();
    await wtask(path, "agent", "waiting");
    const { child, finished } = startWtask(path, ["agent", "listen"]);
    child.stdin.end();
    assert.equal((await send("go on")).delivery, "queued");
    const { code, stderr } = await finished;
    assert.deepEqual([code, stderr.endsWith("\n\ngo on\n")], [2, true]);
    assert.equal((await wtask(path, "agent", "listen", "--now")).code, 0);
    assert.deepEqual(bot.prompts(), []);
  });
});
