import assert from "node:assert/strict";
import { attemptEach } from "../../../src/core/shared/attempt-each";
import { cancelled } from "../../../src/core/shared/errors";
import { makeProject } from "../../support/manager";
import { rejectsWith } from "../../support/sandbox";

describe("an action on several tasks", () => {
  const nameOf = (id: number) => `#${id}`;
  async function threeTasks() {
    const { tasks } = (await makeProject()).manager;
    for (const subject of ["One", "Two", "Three"]) await tasks.add({ subject });
    return tasks;
  }

  it("goes on past one that is refused, and says what was done", async () => {
    const tasks = await threeTasks();
    await tasks.claim(2, "ada");
    await assert.rejects(attemptEach([1, 2, 3], nameOf, tasks.remove), {
      message: "Done: #1, #3. Not done: #2. Task #2 is claimed by ada.",
    });
    assert.deepEqual(
      tasks.list().map(({ id }) => id),
      [2],
    );
    await rejectsWith(attemptEach([2], nameOf, tasks.remove), "task_claimed");
  });

  it("stops at a cancel, and says what was done before it", async () => {
    const tasks = await threeTasks();
    const act = (id: number) => (id === 2 ? Promise.reject(cancelled()) : tasks.complete(id));
    await rejectsWith(attemptEach([2, 3], nameOf, act), "cancelled");
    await rejectsWith(attemptEach([1, 2, 3], nameOf, act), "partly_done", /#1\. Not done: #2, #3/);
    assert.equal(tasks.get(3).status, "pending");
  });
});
