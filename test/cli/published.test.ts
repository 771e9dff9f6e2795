import assert from "node:assert/strict";
import { projectRoot } from "../../scripts/project";
import { makeScenario } from "../core/integration/scenario";
import { editLedger } from "../support/manager";
import { read } from "../support/sandbox";
import { wtaskJson } from "../support/wtask";

describe("the published JSON", () => {
  it("has the manual's fields, and no other that the ledger holds", async () => {
    const { main, committed } = await makeScenario();
    await committed("fix", { "b.txt": "b\n" });
    editLedger(main, ({ tasks, worktrees }) => {
      for (const record of [...tasks, ...worktrees])
        Object.assign(record, { of_a_later_release: 1 });
    });
    const manual = read(projectRoot, "docs", "cli.md");
    const documented = (heading: string) => {
      const section = manual.split(`### ${heading}\n`)[1].split("\n#")[0];
      const cells = section.match(/^\|[^|]+/gm).join("");
      return cells.match(/(?<=`)\w+(?=`)/g).sort();
    };
    const worktree = await wtaskJson(main, "status", "fix", "--conflicts");
    assert.deepEqual(Object.keys(worktree).sort(), documented("Worktree"));
    assert.deepEqual(
      Object.keys(await wtaskJson(main, "task", "show", "1")).sort(),
      documented("Task"),
    );
    const { trash } = await wtaskJson(main, "remove", "fix", "--complete-task");
    assert.deepEqual(Object.keys(trash), [
      "path",
      "state",
      "expires_at",
      "bytes",
      "problem",
      "retry_at",
      "undo",
    ]);
  });
});
