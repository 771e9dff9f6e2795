import assert from "node:assert/strict";
import * as fs from "node:fs";
import { editLedger } from "../../support/manager";
import { commit, git, read, rejectsWith, write } from "../../support/sandbox";
import { has, headOf, subjects, withPullRequest } from "./support";

describe("a pull request that has changed", () => {
  it("is brought in by asking again with a fetch, around uncommitted work", async () => {
    const { create, gain } = await withPullRequest();
    const { path } = await create();
    write(path, { "README.md": "mine" });
    const tip = gain({ "more.txt": "2" });
    const { head, existed, updated } = await create({ fetch: true });
    assert.deepEqual([head, existed, updated, read(path, "README.md")], [tip, true, true, "mine"]);
    assert.equal((await create({ fetch: true })).updated, undefined);

    gain({ "more.txt": "3" });
    assert.equal((await create({ fetch: true }, true)).updated, true);
    gain({ "README.md": "theirs" });
    await assert.rejects(create({ fetch: true }), { hint: /wtask update pr-7 --commit/ });
  });

  it("is brought in by an update, before the target, and both are undone as one", async () => {
    const { create, gain, update, main, manager, first } = await withPullRequest();
    const { path } = await create();
    gain({ "more.txt": "2" });
    commit(main, { "main.txt": "m" });
    assert.equal((await update()).source, "pull request 7 and main");
    assert.ok(has(path, "more.txt") && has(path, "main.txt"));
    await manager.integration.undoUpdates(["pr-7"]);
    assert.equal(headOf(path), first);
    await update();
    assert.ok(has(path, "more.txt"));
  });

  it("keeps local commits on top of a force push, and drops what the author dropped", async () => {
    const { create, author, publish, update, first } = await withPullRequest();
    const { path } = await create();
    commit(path, { "mine.txt": "mine" }, "Mine");
    git(author, "reset", "--hard", "main");
    commit(author, { "other.txt": "2" }, "Anew");
    publish();
    await create({ fetch: true });
    assert.deepEqual([subjects(path), has(path, "theirs.txt")], [["Mine", "Anew", "Start"], false]);
    assert.equal((await update()).outcome, "up_to_date");

    git(author, "reset", "--hard", first);
    commit(author, { "again.txt": "3" }, "Again");
    publish();
    await update();
    git(author, "reset", "--hard", first);
    publish();
    await update();
    assert.deepEqual(subjects(path), ["Mine", "Theirs", "Start"]);
  });

  it("keeps what was edited in a local merge through a force push", async () => {
    const { create, author, publish, update, main } = await withPullRequest();
    const { path } = await create();
    commit(main, { "main.txt": "m" });
    git(path, "merge", "--no-commit", "main");
    commit(path, { "only-in-merge.txt": "x" });
    write(author, { "theirs.txt": "2\n" });
    git(author, "commit", "--all", "--amend", "-m", "Amended");
    publish();
    await update();
    assert.deepEqual([read(path, "theirs.txt"), has(path, "only-in-merge.txt")], ["2\n", true]);
  });

  it("leaves a conflict to the update, which can be aborted and run again", async () => {
    const { create, gain, update } = await withPullRequest();
    const { path } = await create();
    const mine = commit(path, { "theirs.txt": "mine\n" });
    gain({ "theirs.txt": "2\n" });
    await rejectsWith(create({ fetch: true }), "update_conflict");
    assert.deepEqual([headOf(path), git(path, "status", "--short")], [mine, ""]);
    assert.deepEqual((await update()).files, ["theirs.txt"]);
    git(path, "merge", "--abort");
    assert.equal((await update()).outcome, "conflicts");
  });

  it("does not bring back a commit that was amended here", async () => {
    const { create, gain, update } = await withPullRequest();
    const { path } = await create();
    write(path, { "theirs.txt": "better\n" });
    git(path, "commit", "--all", "--amend", "-m", "Better");
    assert.equal((await update()).outcome, "up_to_date");
    gain({ "more.txt": "2" });
    await update();
    assert.deepEqual([read(path, "theirs.txt"), has(path, "more.txt")], ["better\n", true]);
  });

  it("is made again after a removal, with the local commits and untrusted", async () => {
    const { create, gain, manager } = await withPullRequest();
    commit((await create({}, true)).path, { "mine.txt": "mine" });
    await manager.removal.remove("pr-7");
    gain({ "more.txt": "2" });
    const { path, branch, existed, pull_request } = await create();
    assert.deepEqual([branch, existed, pull_request?.trusted], ["wt/pr-7", false, false]);
    assert.deepEqual(
      ["mine.txt", "more.txt", ".env"].map((it) => has(path, it)),
      [true, true, false],
    );
  });

  it("follows one that 0.2.0 made, and offline still takes the target", async () => {
    const { create, gain, update, main, host, warnings } = await withPullRequest();
    const { path } = await create();
    editLedger(main, ({ worktrees }) => worktrees.map((it) => (it.pull_source = null)));
    const tip = gain({ "more.txt": "2" });
    await update();
    assert.equal(headOf(path), tip);
    fs.renameSync(host, `${host}-offline`);
    commit(main, { "main.txt": "m" });
    assert.equal((await update()).source, "main");
    assert.match(warnings.join(), /could not be checked for new commits/);
  });
});
