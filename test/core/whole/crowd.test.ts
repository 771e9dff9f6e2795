import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { makeProject } from "../../support/manager";
import { eventually } from "../../support/sandbox";
import { crowd, KEPT_NAMES } from "./crowd";

describe("32 processes at once, through the command and MCP", () => {
  it("lose no update and never fail the user's git, and a follower sees the outcome", async function () {
    this.timeout(600_000);
    const { main, manager, warnings } = await makeProject();
    const mine = await manager.worktrees.create({ name: "mine" });
    const falseAlarms = new Set<string>();
    const follower = manager.watching.follow({
      onChange: () => {
        if (follower.error()) falseAlarms.add(follower.error().message);
        for (const { name, health, foreign } of follower.rows().map((row) => row.worktree)) {
          if (health !== "ok" || foreign) falseAlarms.add(`${name} ${health} ${foreign}`);
        }
      },
    });
    try {
      await crowd(main, [main, mine.path]);
      const dirtyAndKept = () =>
        follower
          .rows()
          .filter(({ worktree, files }) => worktree.status === "kept" && files?.length === 1);
      await eventually(() => dirtyAndKept().length === KEPT_NAMES.length);
      await eventually(() => isDeepStrictEqual(follower.tasks(), manager.tasks.list()));
      assert.deepEqual([...falseAlarms, ...warnings], []);
    } finally {
      follower.dispose();
    }
  });
});
