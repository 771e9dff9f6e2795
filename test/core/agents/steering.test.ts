import assert from "node:assert/strict";
import { editLedger } from "../../support/manager";
import { commit, read, rejectsWith, write } from "../../support/sandbox";
import { wtask, wtaskJson } from "../../support/wtask";
import { thisProcess } from "../../../src/core/system/holder";
import { recordingAgent } from "./recording-agent";
import { configure, projectWithTask } from "./support";

async function project(config = {}) {
  const made = await projectWithTask({ "a.txt": "one\ntwo\n" });
  const bot = recordingAgent();
  configure(made.main, { agents: bot.agents, ...config });
  return { ...made, bot, steering: made.manager.steering };
}

const COMMENT = { file: "a.txt", line: 2, end_line: 2, code: "two", commit: null, text: "Why?" };

describe("steering", () => {
  it("keeps comments through a removal and a refused sending, and follows their code", async () => {
    const { main, path, manager, steering, bot } = await project();
    const { id } = await steering.saveComment("fix", COMMENT);
    await steering.saveComment("fix", { ...COMMENT, id, text: "Why two?" });
    await rejectsWith(steering.sendComments("fix", { agent: "nobody" }), "agent_needed");
    assert.match((await wtask(main, "remove", "fix")).stderr, /comments have not been sent/);
    await wtaskJson(main, "remove", "fix", "--discard", "--release-task");
    await wtaskJson(main, "restore", "fix");
    write(path, { "a.txt": "zero\none\ntwo\n" });
    await steering.sendComments("fix");
    assert.match(bot.prompts()[0], /Review comment on a\.txt:3\n```\ntwo\n```\nWhy two\?$/);
    assert.deepEqual((await manager.worktrees.get("fix")).comments, []);
  });

  it("keeps a message whose turn failed, and repeats it only when asked", async () => {
    const { steering, bot } = await project();
    bot.set("fail");
    await rejectsWith(steering.send("fix", "first"), "turn_failed");
    bot.unset("fail");
    await steering.send("fix", "second");
    await steering.sendQueued("fix", { again: true });
    assert.deepEqual(
      bot.prompts().map((it) => it.split("Follow-up:\n\n")[1]),
      ["first", "second", "first"],
    );
    assert.deepEqual(await steering.waitingMessages("fix"), []);
  });

  it("keeps a message queued for an agent that cannot start, also when it is sent twice", async () => {
    const { steering } = await project({ agents: { bot: ["no-such-program", "${prompt}"] } });
    await rejectsWith(steering.send("fix", "hello"), "turn_failed", /no-such-program/);
    await rejectsWith(steering.send("fix", "hello"), "turn_failed");
    const cleared = await steering.waitingMessages("fix", { clear: true });
    assert.deepEqual(
      cleared.map(({ state }) => state),
      ["queued"],
    );
    assert.deepEqual(await steering.waitingMessages("fix"), []);
  });

  it("delivers what a killed process had taken but not handed over", async () => {
    const { main, steering, bot } = await project();
    const taken_by = { ...thisProcess(), pid: 2 ** 22 + 1 };
    editLedger(main, ({ worktrees: [record] }) => {
      record.messages = [{ id: "a", text: "early", at: 1, taken_by, unanswered: false }];
      record.courier = { id: "b", holder: taken_by };
    });
    await steering.send("fix", "late");
    assert.match(bot.prompts()[0], /\nearly\n\nlate$/);
  });

  it("refuses a message that the agent's command has no place for", async () => {
    const { steering } = await project({ agents: { bot: ["git", "status"] } });
    await rejectsWith(steering.send("fix", "hello"), "agent_takes_no_prompt");
  });

  it("starts no blocked task", async () => {
    const { manager, steering } = await project();
    const { id } = await manager.tasks.add({ subject: "First" });
    editLedger(manager.location.mainPath, ({ tasks: [task] }) =>
      Object.assign(task, { blocked_by: [id], status: "pending" }),
    );
    await rejectsWith(steering.send("fix", "go"), "task_blocked");
    assert.deepEqual(await steering.waitingMessages("fix"), []);
  });

  it("sends a failed verification with its output, and a conflict with its markers in place", async () => {
    const { main, path, manager, steering, bot } = await project({
      verify: ["echo wrong sum && exit 4"],
    });
    await rejectsWith(steering.sendFailure("fix"), "nothing_to_send");
    await rejectsWith(manager.integration.verify("fix"), "verify_failed");
    await steering.sendFailure("fix");
    assert.match(bot.prompts()[0], /exit code 4[^]*```\nwrong sum/);

    commit(main, { "a.txt": "main\n" });
    commit(path, { "a.txt": "mine\n" });
    await steering.sendFailure("fix");
    assert.match(bot.prompts()[1], /conflicts in these files:\n- a\.txt\n/);
    assert.match(read(path, "a.txt"), /^<{7}/);
  });
});
