import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { ledgerPath, openManager } from "../../support/manager";
import { git, makeRepository, read, write } from "../../support/sandbox";

// The files in version-1/ are what users have on disk. Never change them to make a test pass.

/** A repository whose stored state is the checked-in one, with `/projects` as its parent folder. */
async function openVersion1() {
  const main = makeRepository();
  const place = (_: string, value: unknown) =>
    typeof value === "string" && value.startsWith("/projects/")
      ? join(dirname(main), value.slice("/projects/".length))
      : value;
  const ledger = JSON.parse(read(__dirname, "version-1", "ledger.json"), place);
  const events = read(__dirname, "version-1", "events.jsonl");
  write(dirname(ledgerPath(main)), {
    "ledger.json": JSON.stringify(ledger),
    "events.jsonl": events,
  });
  for (const { name, key, path, branch, status } of ledger.worktrees) {
    if (status === "removed") continue;
    git(main, "worktree", "add", ...(branch ? ["-b", branch] : ["--detach"]), path);
    write(join(main, ".git", "worktrees", name), { "wtask-key": `${key}\n` });
  }
  return { main, ledger, ...(await openManager(main)) };
}

describe("state stored by version 1", () => {
  it("gives its tasks, worktrees and events", async () => {
    const { manager, warnings } = await openVersion1();
    assert.equal(manager.ledgerProblem(), null);
    assert.deepEqual(
      manager.tasks
        .list()
        .map((it) => [it.id, it.status, it.owner, it.blocked_by, it.worktree, it.worktree_state]),
      [
        [1, "in_progress", "ann", [], "fix-login", "active"],
        [2, "pending", null, [1], "write-docs", "kept"],
        [3, "completed", null, [], null, "removed"],
      ],
    );
    const [, ...worktrees] = await manager.worktrees.list({ removed: true });
    assert.deepEqual(
      worktrees.map((it) => [it.name, it.status, it.health, it.foreign, it.closeout?.reason]),
      [
        ["fix-login", "active", "ok", false, undefined],
        ["write-docs", "kept", "ok", false, "Waiting for review"],
        ["landed", "removed", "ok", false, "Done"],
        ["theirs", "kept", "ok", true, null],
      ],
    );
    const { events, torn } = manager.events({ limit: 100 });
    assert.deepEqual([events.length, torn, events[0].subject], [40, 0, "Fix login"]);
    assert.deepEqual(warnings, []);
  });

  it("can be changed without losing a value or reusing a deleted task's id", async () => {
    const { main, manager, ledger } = await openVersion1();
    assert.equal((await manager.tasks.add({ subject: "New" })).id, 5);
    const saved = JSON.parse(read(ledgerPath(main)));
    assertHolds(saved.tasks, ledger.tasks);
    assertHolds(saved.worktrees, ledger.worktrees);
  });
});

/** Later releases may add fields. */
function assertHolds(actual: unknown, expected: unknown, place = "") {
  if (typeof expected !== "object" || expected === null)
    return assert.equal(actual, expected, place);
  for (const [name, value] of Object.entries(expected)) {
    assertHolds(actual?.[name], value, `${place}/${name}`);
  }
}
