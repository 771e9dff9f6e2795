import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { openRepository } from "../../../src/core/model/open-repository";
import { editLedger, ledgerPath, makeProject } from "../../support/manager";
import { itOnUnix, read, rejectsWith, temporaryFolder } from "../../support/sandbox";

describe("the ledger", () => {
  let main: string;
  let manager: Awaited<ReturnType<typeof makeProject>>["manager"];
  let path: string;
  let good: string;

  before(async () => {
    ({ main, manager } = await makeProject());
    await manager.worktrees.create({ name: "one", newTask: { subject: "Café" } });
    await manager.worktrees.create({ name: "two", newTask: { subject: "Second" } });
    path = ledgerPath(main);
    good = temporaryFolder();
    cpSync(dirname(path), good, { recursive: true });
  });
  afterEach(() => cpSync(good, dirname(path), { recursive: true }));

  const rewrite = (change: (text: string) => string | Buffer) => () =>
    writeFileSync(path, change(read(path)));
  const edit = (change: Parameters<typeof editLedger>[1]) => () => editLedger(main, change);

  const DAMAGE: [string, () => void, RegExp][] = [
    ["empty", rewrite(() => ""), /JSON/],
    ["cut short", rewrite((text) => text.slice(0, 200)), /JSON/],
    ["not UTF-8", rewrite((text) => Buffer.from(text, "latin1")), /utf-8/],
    ["a list", rewrite(() => "[]"), /not a JSON object/],
    ["null", rewrite(() => "null"), /not a JSON object/],
    ["without its tasks", edit((it) => delete it.tasks), /"tasks"/],
    ["of a wrong shape", edit((it) => Object.assign(it.tasks[1], { id: "2" })), /"tasks.1.id"/],
    ["with an id twice", edit((it) => (it.tasks[1].id = 1)), /id 1 is not unique/],
    ["about to reuse an id", edit((it) => (it.next_task_id = 2)), /id 2 is not unique/],
    ["with a task bound twice", edit((it) => (it.worktrees[1].task_id = 1)), /Two worktrees/],
    ["bound to no task", edit((it) => it.tasks.pop()), /"two" is for task #2/],
    ["blocked by no task", edit((it) => it.tasks[0].blocked_by.push(9)), /task #9/],
    ["with a key twice", edit((it) => (it.worktrees[1].key = it.worktrees[0].key)), /key/],
  ];
  for (const [title, damage, cause] of DAMAGE) {
    it(`${title}: says why, is left alone, and git's worktrees are still listed`, async () => {
      damage();
      const damaged = readFileSync(path);
      await rejectsWith(manager.tasks.add({ subject: "New" }), "ledger_unreadable", cause);
      await rejectsWith(manager.worktrees.keep("one"), "ledger_unreadable", cause);
      assert.match(manager.ledgerProblem().hint, /last good copy/);
      const names = (await manager.worktrees.list()).map(({ name }) => name);
      assert.deepEqual(names, ["app", "one", "two"]);
      assert.deepEqual(readFileSync(path), damaged);
    });
  }

  it("reads the same after an editor has saved it with a BOM and CRLF", () => {
    const tasks = manager.tasks.list();
    rewrite(
      (text) => `\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`,
    )();
    assert.deepEqual(manager.tasks.list(), tasks);
  });

  it("is read-only if a newer version wrote it", async () => {
    editLedger(main, (it) => (it.version = 2));
    const newer = read(path);
    assert.equal(manager.tasks.list().length, 2);
    await rejectsWith(manager.tasks.complete(1), "ledger_too_new");
    await rejectsWith(manager.worktrees.get("absent"), "worktree_not_found");
    assert.equal(read(path), newer);
    writeFileSync(path, '{"version": 2, "all": "different"}');
    await rejectsWith(manager.tasks.add({ subject: "New" }), "ledger_too_new");
  });

  it("keeps the fields that a later release has added", async () => {
    const parts = (ledger) => [ledger, ledger.tasks[0], ledger.worktrees[0]];
    editLedger(main, (it) => parts(it).forEach((part) => (part.later = 7)));
    await manager.worktrees.keep("one", { completeTask: true });
    assert.deepEqual(
      parts(JSON.parse(read(path))).map(({ later }) => later),
      [7, 7, 7],
    );
  });

  it("goes on from the last good copy once it is set aside or lost", async () => {
    writeFileSync(path, "torn");
    const aside = (await openRepository(main, {})).store.ledgerFile.setAside();
    assert.equal((await manager.tasks.add({ subject: "Third" })).id, 3);
    assert.equal(read(aside), "torn");
    rmSync(path);
    assert.equal(manager.tasks.get(3).subject, "Third");
  });

  it("saves and logs nothing of a change that throws or contradicts itself", async () => {
    const { store } = await openRepository(main, {});
    const before = [read(path), read(store.eventsPath)];
    const throwing = store.transact((tx) => {
      tx.ledger.tasks[0].subject = "Changed";
      tx.emit("task.updated");
      throw new Error("Stop");
    });
    await assert.rejects(throwing, /Stop/);
    const contradicting = store.transact((tx) => (tx.ledger.worktrees[1].task_id = 1));
    await rejectsWith(contradicting, "unexpected", /Two worktrees/);
    assert.deepEqual([read(path), read(store.eventsPath)], before);
    assert.equal(store.ledger().tasks[0].subject, "Café");
  });

  itOnUnix("is private to the user", async () => {
    const project = await makeProject();
    await project.manager.tasks.add({ subject: "Secret" });
    const file = ledgerPath(project.main);
    assert.deepEqual(
      [file, dirname(file)].map((it) => statSync(it).mode & 0o777),
      [0o600, 0o700],
    );
  });
});
