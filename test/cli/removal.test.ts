import assert from "node:assert/strict";
import { join } from "node:path";
import { makeRepository, read, write } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask remove, restore and trash", () => {
  it("refuses with 3, prints what a discard took, and restores it", async () => {
    const main = makeRepository();
    await wtaskJson(main, "task", "add", "Fix login");
    const { path } = await wtaskJson(main, "create", "fix", "--task", "1");
    write(path, { ".env": "KEY=1" });

    const refusal = await wtask(main, "remove", "fix", "--release-task", "--json");
    const { code, verdict } = JSON.parse(refusal.stdout).error;
    assert.deepEqual([refusal.code, code, verdict.at_risk[0].paths], [3, "work_at_risk", [".env"]]);
    assert.equal((await wtask(main, "remove", "fix", "--discard")).code, 3);
    assert.equal((await wtask(main, "remove", "fix", "--complete-task", "--release-task")).code, 2);

    const removal = await wtask(path, "remove", ".", "--discard", "--complete-task");
    assert.match(removal.stdout, /Discarded[^]*\.env[^]*wtask restore fix/);
    assert.equal((await wtaskJson(main, "task", "show", "1")).status, "completed");
    assert.match((await wtask(main, "trash", "list")).stdout, /fix +wt\/fix .* in 30 days/);
    assert.equal((await wtaskJson(main, "trash", "compact")).trash[0].state, "compacted");

    const restored = await wtaskJson(main, "restore", "fix", "--as", "again");
    assert.deepEqual([restored.path, restored.task_id], [join(path, "..", "again"), 1]);
    assert.equal(read(restored.path, ".env"), "KEY=1");
  });

  it("empties the trash only when told to", async () => {
    const main = makeRepository();
    for (const name of ["one", "two"]) {
      await wtaskJson(main, "create", name);
      await wtaskJson(main, "remove", name);
    }
    assert.equal((await wtask(main, "trash", "empty")).code, 2);
    const { trash } = await wtaskJson(main, "trash", "empty", "one", "--yes");
    assert.deepEqual(
      trash.map(({ name }) => name),
      ["two"],
    );
    assert.equal((await wtask(main, "restore", "one")).code, 3);
  });
});
