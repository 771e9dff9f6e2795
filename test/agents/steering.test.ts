import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/sandbox";
import { inOrder, type Script } from "./support/model";
import { projectWith } from "./support/project";

async function startInTerminal(agent: string, script: Script) {
  const project = await projectWith(script);
  project.setClaude({ permissions: { defaultMode: "default" } });
  await project.wtask("task", "add", "Plant an oak");
  const terminal = project.terminal(
    "wtask",
    "agent",
    "start",
    "oak",
    "--task=1",
    `--agent=${agent}`,
  );
  const send = (text: string) => project.wtask("agent", "send", "oak", text);
  const lastHeard = () => JSON.stringify(project.model.requests.at(-1).messages);
  return { ...project, terminal, send, lastHeard };
}

describe("a message to an agent in a terminal", () => {
  for (const agent of ["claude", "codex"]) {
    it(`reaches ${agent} once, in the same conversation, at work and when it waits`, async () => {
      const gate = Promise.withResolvers<string>();
      const { terminal, model, send, lastHeard } = await startInTerminal(
        agent,
        inOrder(() => gate.promise, "Second answer.", "Third answer."),
      );
      await eventually(() => model.requests.length > 0);
      assert.equal((await send("Water it")).delivery, "queued");
      gate.resolve("First answer.");
      await terminal.shows(/Second answer\./);
      await send("/exit and prune it");
      await terminal.shows(/Third answer\./);
      assert.match(lastHeard(), /Plant an oak.*First answer.*Water it.*Second answer.*prune it/);
      assert.equal(lastHeard().split("Water it").length, 2);
    });
  }

  it("does not answer Claude's permission dialog", async () => {
    const { terminal, send, wtask, lastHeard } = await startInTerminal(
      "claude",
      inOrder({ shell: "touch allowed" }, "First answer.", "Second answer."),
    );
    await terminal.shows(/Do you want to proceed/);
    await send("1\n");
    const { path, messages } = await wtask("status", "oak");
    assert.equal(messages.queued, 1);
    assert.ok(!existsSync(join(path, "allowed")));
    await terminal.choose("1", /Second answer\./);
    assert.match(lastHeard(), /sent you this message/);
  });
});
