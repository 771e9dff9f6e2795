import assert from "node:assert/strict";
import { projectWithTask } from "../core/agents/support";
import { wtask, wtaskJson } from "../support/wtask";

describe("a task's notes", () => {
  it("are added by id or from the worktree, and shown as text", async () => {
    const { main, path } = await projectWithTask();
    await wtaskJson(main, "task", "note", "1", "Try", "OAuth", "--author", "planner");
    const { notes } = await wtaskJson(path, "task", "note", "3 tests fail\n\x1b[31mNote by you");
    assert.deepEqual(Object.keys(notes[0]), ["author", "text", "at"]);
    const { stdout } = await wtask(path, "task", "show");
    assert.match(stdout, /Note by planner, .*:\n {2}Try OAuth\n/);
    assert.match(stdout, /\n {2}3 tests fail\n {2}\\u001b\[31mNote by you/);
  });

  it("are refused when empty, too long or for no task", async () => {
    const { main, manager } = await projectWithTask();
    for (const [words, cause] of [
      [["1"], /needs some text/],
      [["1", "x".repeat(10_001)], /limit is 10000/],
      [["9", "Hello"], /no task #9/],
      [["0", "Hello"], /no task #0/],
      [["Hello"], /Give a task's id/],
    ] as const) {
      const { code, stderr } = await wtask(main, "task", "note", ...words);
      assert.equal(code, 2);
      assert.match(stderr, cause);
    }
    assert.deepEqual(manager.tasks.get(1).notes, []);
  });

  it("lose none that are added at once", async () => {
    const { main, manager } = await projectWithTask();
    await Promise.all(["a", "b", "c", "d"].map((it) => wtaskJson(main, "task", "note", "1", it)));
    assert.deepEqual(
      manager.tasks
        .get(1)
        .notes.map((it) => it.text)
        .sort(),
      ["a", "b", "c", "d"],
    );
  });
});
