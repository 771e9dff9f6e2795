// Agents that `wtask work` and `wtask agent send` run with no terminal.
import assert from "node:assert/strict";
import { configure } from "../core/agents/support";
import { eventually, git, read } from "../support/sandbox";
import { inOrder, never, type Script } from "./support/model";
import { processesIn, projectWith } from "./support/project";

/** Writes a file in the way that needs no more than the permission to edit. */
const writes =
  (file: string, content: string): Script =>
  ({ tools, said }) => {
    if (!tools.includes("Write")) return { shell: `printf %s '${content}' > ${file}` };
    const folder = /worktree at (\S+?),/.exec(said)[1];
    return { tool: "Write", input: { file_path: `${folder}/${file}`, content } };
  };

for (const agent of ["claude", "codex"]) {
  describe(`${agent}, unattended`, () => {
    const work = ["work", `--agent=${agent}`];

    it("does two tasks at once, mends a failed verify in the same conversation, and lands", async () => {
      const both = Promise.withResolvers<void>();
      const begun = new Set<string>();
      const { wtask, main, model } = await projectWith(async (request) => {
        const name = /Task #\d: (\w+)/.exec(request.said)[1];
        if (begun.add(name).size === 2) both.resolve();
        await both.promise;
        const first = [writes(`${name}.txt`, name), `Wrote ${name}.`];
        return inOrder(...first, writes("mended.txt", ""), "Mended it.")(request);
      });
      const verify = "test ! -e elm.txt || test -e mended.txt || { echo Lacks$((1 + 1)); exit 1; }";
      configure(main, { verify: [verify] });
      for (const name of ["oak", "elm"]) await wtask("task", "add", name);

      const { tasks } = await wtask(...work, "--integrate");
      assert.deepEqual(
        tasks.map((it) => [it.outcome, it.summary]),
        [
          ["completed", "Wrote oak."],
          ["completed", "Wrote elm.\n\nMended it."],
        ],
      );
      assert.deepEqual([read(main, "oak.txt"), read(main, "elm.txt")], ["oak", "elm"]);
      assert.equal(git(main, "status", "--short"), "");
      const { messages } = model.requests.find(({ said }) => said.includes("Lacks2"));
      assert.ok(messages.some(({ role, text }) => role === "assistant" && text === "Wrote elm."));
    });

    it("takes follow-ups in the same conversation, when finished and when at work", async () => {
      const thought = Promise.withResolvers<string>();
      const { wtask, addTask, model } = await projectWith(
        inOrder("First.", () => thought.promise, "Third."),
      );
      await addTask("oak");
      assert.equal(
        (await wtask("agent", "send", "oak", "One", `--agent=${agent}`)).reply,
        "First.",
      );
      const second = wtask("agent", "send", "oak", "--", "--help $(two)");
      await eventually(() => model.requests.length === 2);
      assert.equal((await wtask("agent", "send", "oak", "/three")).delivery, "queued");
      thought.resolve("Second.");
      await second;
      const { messages } = await eventually(() => model.requests[2]);
      const talk = messages.filter(({ role }) => role !== "system").map(({ text }) => text);
      assert.match(talk.join("\n"), /One\s.*First\..*--help \$\(two\).*Second\..*\/three/s);
    });

    it("ends on Stop, and its work stays", async () => {
      const { run, wtask, addTask, model } = await projectWith(
        inOrder(writes("half.txt", "Half"), never),
      );
      const { path } = await addTask("oak");
      const working = run("wtask", ...work);
      const { closed } = await eventually(() => model.requests[1]);
      await wtask("agent", "stop", "oak");
      assert.equal((await working).code, 1);
      await closed;
      await eventually(async () => (await processesIn(path)).length === 0);
      assert.equal(read(path, "half.txt"), "Half");
    });

    it("needs the user after an API error, or for what lies outside its worktree", async () => {
      const { run, wtask, main } = await projectWith((request) =>
        request.said.includes("Task #1")
          ? { status: 400 }
          : inOrder({ shell: `touch ${main}/outside.txt` }, "I could not.")(request),
      );
      for (const name of ["oak", "elm"]) await wtask("task", "add", name);
      const { code, stdout } = await run("wtask", "--json", ...work);
      const [failed, refused] = JSON.parse(stdout).tasks;
      assert.match(failed.message, /failed, as scripted/);
      // Codex's sandbox fails the command, and Codex does not say why.
      assert.equal(refused.reason, agent === "claude" ? "needs_permission" : "no_changes");
      assert.equal(code, 1);
      assert.equal(git(main, "status", "--short"), "");
    });
  });
}
