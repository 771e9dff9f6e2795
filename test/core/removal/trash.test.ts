import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { openRepository } from "../../../src/core/model/open-repository";
import { trashChore } from "../../../src/core/removal/trash/care";
import { editLedger, openManager } from "../../support/manager";
import { cloneRepository, commit, git, itOnUnix, read, write } from "../../support/sandbox";
import { configure, entryOf, makeScene, stateOf, treeOf } from "./scenario";

function age(main: string, seconds: number) {
  editLedger(main, ({ worktrees: [record] }) => {
    record.removed_at -= seconds;
    record.trash.expires_at -= seconds;
  });
}

describe("the trash", () => {
  it("sheds packages and committed files, and nothing else", async () => {
    const { main, manager, path } = await makeScene();
    configure(main, { disposable: ["node_modules/"] });
    const big = Buffer.alloc(300_000, "large\n");
    commit(path, { "big.bin": big, "empty.txt": "" });
    write(path, { "node_modules/p/i.js": "", "dist/a.js": "", "a.txt": "edited", ".env": "K" });
    git(path, "clone", ".", "node_modules/cloned");
    const before = stateOf(path, /^\/node_modules\/p$/);
    const { mtime } = fs.statSync(join(path, "big.bin"));
    await manager.removal.remove("fix", { discard: true });
    const [whole] = await manager.removal.trash();
    const [compacted] = await manager.removal.compactTrash();
    assert.ok(whole.bytes - compacted.bytes > 290_000);
    assert.deepEqual(Object.keys(treeOf(join(whole.path, "files"), /cloned\//)).sort(), [
      ...["/.env", "/.git", "/a.txt", "/dist", "/dist/a.js", "/docs"],
      ...["/node_modules", "/node_modules/cloned", "/src"],
    ]);
    assert.deepEqual((await manager.removal.restore("fix")).shed, ["node_modules/"]);
    assert.deepEqual(stateOf(path), before);
    assert.ok(Math.abs(+fs.statSync(join(path, "big.bin")).mtime - +mtime) <= 1);
  });

  it("keeps what is written after the removal, before or after compaction", async () => {
    const { main, manager, path } = await makeScene();
    configure(main, { disposable: ["node_modules/"] });
    write(path, { "node_modules/p.js": "" });
    await manager.removal.remove("fix");
    const files = join(await entryOf(manager), "files");
    write(files, { "node_modules/late.js": "late", "a.txt": "late" });
    await manager.removal.compactTrash();
    write(files, { "src/b.txt": "later" });
    await manager.removal.restore("fix");
    const late = ["node_modules/late.js", "a.txt", "src/b.txt"].map((file) => read(path, file));
    assert.deepEqual(late, ["late", "late", "later"]);
  });

  itOnUnix("sheds nothing through a link that has replaced a tracked folder", async () => {
    const { main, manager, path } = await makeScene();
    fs.rmSync(join(path, "src"), { recursive: true });
    fs.symlinkSync(join(main, "src"), join(path, "src"));
    await manager.removal.remove("fix", { discard: true });
    await manager.removal.compactTrash();
    assert.equal(read(main, "src", "b.txt"), "two\n");
    assert.equal(fs.statSync(join(path, "..", ".wtask")).mode & 0o777, 0o700);
  });

  it("lets a restore overtake compaction", async () => {
    const { manager, path, warnings } = await makeScene();
    const before = stateOf(path);
    await manager.removal.remove("fix");
    await Promise.all([manager.removal.compactTrash(), manager.removal.restore("fix")]);
    assert.deepEqual(stateOf(path), before);
    assert.deepEqual(warnings, []);
  });

  it("compacts after five minutes and expires after the configured days, by itself", async () => {
    const { main, manager } = await makeScene();
    const repo = await openRepository(main, {});
    await manager.removal.remove("fix", { reason: "Done" });
    const entry = await entryOf(manager);
    const tend = async () => {
      assert.ok(trashChore.isDue(repo));
      await trashChore.run(repo);
      assert.ok(!trashChore.isDue(repo));
      return (await manager.removal.trash()).map(({ state }) => state);
    };
    assert.ok(!trashChore.isDue(repo));
    age(main, 301);
    assert.deepEqual(await tend(), ["compacted"]);
    configure(main, { trashDays: 40 });
    age(main, 31 * 86_400);
    assert.deepEqual(await tend(), ["compacted"]);
    age(main, 10 * 86_400);
    assert.deepEqual(await tend(), []);

    assert.ok(!fs.existsSync(entry));
    assert.equal(
      git(main, "for-each-ref", "--format=%(refname)"),
      "refs/heads/main\nrefs/heads/wt/fix",
    );
    const { status, closeout } = await manager.worktrees.get("fix");
    assert.deepEqual([status, closeout.reason], ["removed", "Done"]);
  });

  it("shows an entry that is stuck, with its size and the cause", async () => {
    const { main, manager } = await makeScene();
    await manager.removal.remove("fix");
    const pin = git(main, "for-each-ref", "--format=%(refname)", "refs/wtask*");
    write(main, { [`.git/${pin}.lock`]: "" });
    await assert.rejects(manager.removal.emptyTrash(), { code: "trash_stuck" });
    const [{ state, problem }] = await manager.removal.trash();
    assert.equal(state, "deleting");
    assert.match(problem, /\.lock/);
    await assert.rejects(manager.removal.restore("fix"), { code: "not_in_trash" });
    fs.rmSync(join(main, ".git", `${pin}.lock`));
    assert.deepEqual(await manager.removal.compactTrash(), []);
  });

  it("leaves alone the entries of another clone in the same root", async () => {
    const { main, manager, path } = await makeScene();
    await manager.removal.remove("fix");
    const clone = cloneRepository(main);
    fs.mkdirSync(join(clone, ".git", "wtask"));
    configure(clone, { root: dirname(path) });
    const other = (await openManager(clone)).manager;
    await other.worktrees.create({ name: "theirs" });
    await other.removal.remove("theirs");
    await other.removal.emptyTrash();
    assert.equal((await manager.removal.restore("fix")).health, "ok");
  });
});
