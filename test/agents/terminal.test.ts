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
      const { terminal, wtask, addTask, setClaude, stateOf } = await projectWith(
        inOrder({ shell: "exec sleep 601" }, never),
      );
      setClaude({ permissions: { defaultMode: "default", allow: ["Bash"] } });
      const { id, path } = await addTask("oak");
      const screen = terminal(...start(id));
      await eventually(async () => (await processesIn(path)).includes("sleep"));
      await wtask("agent", "stop", "oak");
      await screen.shows(/Exit code/);
      await eventually(async () => (await processesIn(path)).length === 0);
      assert.equal(await stateOf("oak"), "stopped");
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
  });
}
