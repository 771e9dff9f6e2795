// Agents that `wtask agent start` opens in a terminal.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { configure } from "../core/agents/support";
import { eventually, read } from "../support/sandbox";
import { inOrder, never } from "./support/model";
import { processesIn, projectWith } from "./support/project";

for (const agent of ["claude", "codex"]) {
  describe(`${agent} in a terminal`, () => {
    const start = (task: number) => [
      "wtask",
      "agent",
      "start",
      `--task=${task}`,
      `--agent=${agent}`,
    ];

    it("runs beside another with its own variables, and stops alone", async () => {
      const { terminal, wtask, addTask, setClaude } = await projectWith(
        inOrder(
          { shell: 'echo "$WTASK_NAME $WTASK_PORT" > seen.txt' },
          "Waiting.",
          { shell: "touch later.txt" },
          "All done.",
        ),
      );
      setClaude({ permissions: { defaultMode: "default", allow: ["Bash"] } });
      const open = async (name: string) => {
        const { id, path } = await addTask(name);
        const screen = terminal(...start(id));
        await screen.shows(/Waiting\./);
        return { path, screen };
      };
      const [oak, elm] = [await open("oak"), await open("elm")];
      for (const [name, { path }] of Object.entries({ oak, elm })) {
        const env = await wtask("env", name);
        assert.equal(read(path, "seen.txt"), `${name} ${env.WTASK_PORT}\n`);
      }

      await wtask("agent", "stop", "oak");
      await oak.screen.shows(/Exit code/);
      await elm.screen.enter("Go on");
      await elm.screen.shows(/All done\./);
      assert.ok(existsSync(join(elm.path, "later.txt")));
    });

    it("ends with its command on Stop, and leaves nothing that blocks a removal", async () => {
      const { terminal, wtask, addTask, setClaude, isIn } = await projectWith(
        inOrder({ shell: "exec sleep 601" }, never),
      );
      setClaude({ permissions: { defaultMode: "default", allow: ["Bash"] } });
      const { id, path } = await addTask("oak");
      const screen = terminal(...start(id));
      await eventually(async () => (await processesIn(path)).includes("sleep"));
      await wtask("agent", "stop", "oak");
      await screen.shows(/Exit code/);
      await eventually(async () => (await processesIn(path)).length === 0);
      await isIn("oak", "stopped");
      await wtask("remove", "oak", "--release-task");
    });

    it("is told of a failed setup, its ports and the shared stash", async () => {
      const { terminal, wtask, main, model } = await projectWith(inOrder("All done."));
      configure(main, { setup: ["exit 7"] });
      await wtask("task", "add", "oak");
      await terminal(...start(1)).shows(/All done\./);
      const env = await wtask("env", (await wtask("task", "show", "1")).worktree);
      for (const fact of [/setup .*failed/, new RegExp(`ports are ${env.WTASK_PORT}`), /one stash/])
        assert.match(model.requests[0].said, fact);
    });

    it("shows as waiting after an API error and after Esc", async () => {
      const { terminal, addTask, model, isIn } = await projectWith(({ said }) =>
        said.includes("Think") ? never() : { status: 400 },
      );
      const screen = terminal(...start((await addTask("oak")).id));
      await screen.shows(/failed, as scripted/);
      await isIn("oak", "waiting");
      await screen.enter("Think");
      const { closed } = await eventually(() =>
        model.requests.find((it) => it.said.includes("Think")),
      );
      // Codex says when a turn ends, but not when it asks for an approval within one.
      await isIn("oak", agent === "claude" ? "running" : "open");
      screen.press("Escape");
      await closed;
      await isIn("oak", "waiting");
    });

    it("gets a message while it waits, and comes back to the conversation after its terminal closed", async () => {
      const { terminal, addTask, wtask, model, isIn } = await projectWith(
        inOrder("First.", "Second.", "Third."),
      );
      const { id, path } = await addTask("oak");
      const first = terminal(...start(id));
      await first.shows(/First\./);
      await isIn("oak", "waiting");
      await wtask("agent", "send", "oak", "One more thing");
      await first.shows(/Second\./);
      assert.match(model.requests[1].said, /One more thing/);

      await isIn("oak", "waiting");
      first.close();
      await eventually(async () => (await processesIn(path)).length === 0);
      const second = terminal(...start(id));
      await second.shows(/Second\./);
      await second.enter("Go on");
      await second.shows(/Third\./);
    });
  });
}

describe("claude in a terminal", () => {
  it("is not started after a cancelled setup", async () => {
    const { run, wtask, main, model, env } = await projectWith(inOrder("All done."));
    configure(main, { setup: ["touch ~/begun && sleep 600"] });
    await wtask("task", "add", "oak");
    const starting = run("wtask", "agent", "start", "--task=1", "--agent=claude");
    await eventually(() => existsSync(join(env.HOME, "begun")));
    await wtask("agent", "stop", "oak");
    assert.notEqual((await starting).code, 0);
    assert.equal(model.requests.length, 0);
  });

  it("shows as waiting at a dialog, and a message does not answer for the user", async () => {
    const { terminal, addTask, wtask, setClaude, isIn, model } = await projectWith(
      inOrder({ shell: "touch asked.txt" }, "All done."),
    );
    setClaude({ permissions: { defaultMode: "default" } });
    const { path } = await addTask("oak");
    const screen = terminal("wtask", "agent", "start", "oak", "--agent=claude");
    await screen.shows(/Do you want to proceed/);
    await isIn("oak", "waiting");
    assert.equal((await wtask("agent", "send", "oak", "1\nyes\n")).delivery, "queued");
    await screen.choose("Escape", /Interrupted|All done/);
    assert.ok(!existsSync(join(path, "asked.txt")));
    await screen.shows(/All done/);

    assert.match(model.requests.at(-1).said, /1\nyes/);
  });
});
