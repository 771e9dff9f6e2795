import assert from "node:assert/strict";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { git, snapshot, write } from "../../support/sandbox";

function writeTasks(main: string, ...tasks: { id: number | string; [key: string]: unknown }[]) {
  for (const task of tasks) write(main, { [`.tasks/task_${task.id}.json`]: JSON.stringify(task) });
}

const addWorktree = (main, name) =>
  git(main, "worktree", "add", "-b", `wt/${name}`, `.worktrees/${name}`);

describe("importing the harness's files", () => {
  it("takes over tasks, bindings and history, only reads, and can be repeated", async () => {
    const { manager, main } = await makeProject();
    addWorktree(main, "auth");
    writeTasks(
      main,
      { id: 2, subject: "登录", status: "in_progress", owner: "one", worktree: "auth" },
      { id: 10, subject: "Docs", description: "", owner: "", blockedBy: [2], worktree: null },
      {
        id: 3,
        subject: "Old",
        status: "completed",
        worktree_state: "removed",
        last_worktree: "old",
      },
    );
    const worktrees = [
      { name: "auth", path: ".worktrees/auth", task_id: 2, status: "kept", created_at: 5 },
      {
        name: "old",
        task_id: 3,
        status: "removed",
        closeout: { action: "removed", reason: "done", at: 9 },
      },
    ];
    const events = [
      { event: "worktree.create.after", ts: 1, task_id: 2, worktree: "auth" },
      { event: "worktree.keep", ts: 2, task: { id: 2 }, worktree: { name: "auth" } },
      { type: "worktree.remove", ts: 3, task: {}, worktree: "old" },
    ];
    write(main, {
      ".worktrees/index.json": `\ufeff${JSON.stringify({ worktrees })}`,
      ".worktrees/events.jsonl": events.map((it) => JSON.stringify(it)).join("\r\n"),
    });
    const files = () => [".tasks", ".worktrees"].map((it) => snapshot(join(main, it)));
    const before = files();

    const { importHarness, countImportable } = manager.agents;
    assert.equal(countImportable(), 3);
    assert.deepEqual(await importHarness(), { tasks: 3, worktrees: 2, events: 3, skipped: [] });
    assert.deepEqual(await importHarness(), { tasks: 0, worktrees: 0, events: 0, skipped: [] });
    assert.equal(countImportable(), 0);
    assert.deepEqual(files(), before);

    assert.deepEqual(
      manager.tasks
        .list()
        .map((it) => [it.id, it.status, it.owner, it.blocked_by, it.worktree, it.worktree_state]),
      [
        [2, "in_progress", "one", [], "auth", "kept"],
        [3, "completed", null, [], null, "removed"],
        [10, "pending", null, [2], null, "unbound"],
      ],
    );
    assert.deepEqual(manager.tasks.get(3).closeout, { action: "remove", reason: "done", at: 9 });
    assert.equal((await manager.worktrees.get("auth")).created_at, 5);
    assert.deepEqual(
      manager.events({ limit: 9, worktree: "auth", taskId: 2 }).events.map((it) => it.ts),
      [1, 2],
    );
  });

  it("does not bring back a task that the user has deleted", async () => {
    const { manager, main } = await makeProject();
    writeTasks(main, { id: 1, subject: "Unwanted" });
    await manager.agents.importHarness();
    await manager.tasks.remove(1);
    assert.equal(manager.agents.countImportable(), 0);

    writeTasks(main, { id: 2, subject: "New", blockedBy: [1] });
    assert.deepEqual((await manager.agents.importHarness()).skipped, []);
    assert.deepEqual(
      manager.tasks.list().map((it) => [it.subject, it.blocked_by]),
      [["New", []]],
    );
  });

  it("gives new numbers where ours are taken, and binds without an index", async () => {
    const { manager, main } = await makeProject();
    await manager.tasks.add({ subject: "Ours" });
    addWorktree(main, "ui");
    writeTasks(
      main,
      { id: 1, subject: "Theirs" },
      { id: "task_a9", subject: "Named", blockedBy: [1], worktree: "ui" },
    );
    await manager.agents.importHarness();
    assert.deepEqual(
      manager.tasks.list().map((it) => [it.subject, it.blocked_by, it.worktree]),
      [
        ["Ours", [], null],
        ["Theirs", [], null],
        ["Named", [2], "ui"],
      ],
    );
  });

  it("reports what it skips, and picks it up later without undoing the user's changes", async () => {
    const { manager, main } = await makeProject();
    writeTasks(
      main,
      { id: 2, subject: "Second", blockedBy: [1], worktree: "gone" },
      { id: 3, subject: "Dropped", status: "deleted" },
      { id: 4, subject: 4 },
    );
    write(main, {
      ".tasks/task_1.json": '{"id": 1, "sub',
      ".worktrees/index.json": "",
      ".worktrees/events.jsonl": Buffer.from('{"event": "a", "ts": 1}\n{"event": "é').subarray(
        0,
        -1,
      ),
    });
    const { tasks, events, skipped } = await manager.agents.importHarness();
    assert.deepEqual([tasks, events], [1, 1]);
    const expected = [
      /task_1.json It is empty, half written/,
      /task_4.json Its "subject"/,
      /index.json It is empty/,
      /events.jsonl:2 /,
      /task_3.json The task was deleted/,
      /task_2.json It waits for task 1/,
      /task_2.json Git knows no worktree "gone"/,
    ];
    assert.equal(skipped.length, expected.length);
    skipped.forEach(({ source, reason }, at) => assert.match(`${source} ${reason}`, expected[at]));

    await manager.tasks.edit(2, { subject: "Renamed" });
    writeTasks(main, { id: 1, subject: "First" });
    await manager.agents.importHarness();
    const { subject, blocked_by } = manager.tasks.get(2);
    assert.deepEqual(
      [subject, blocked_by, manager.tasks.get(3).subject],
      ["Renamed", [3], "First"],
    );
  });
});
