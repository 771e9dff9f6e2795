import assert from "node:assert/strict";
import { existsSync, readdirSync, renameSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { git, read, write } from "../../support/sandbox";
import { assertSound, projectWithWork, STATUS } from "../../support/upkeep";

const codes = (problems: { code: string }[]) => problems.map(({ code }) => code);

describe("doctor", () => {
  it("only explains, until it is asked to fix", async () => {
    const { manager, path } = await projectWithWork();
    rmSync(join(path, ".git"));
    assert.deepEqual(codes((await manager.upkeep.doctor()).problems), ["link_lost"]);
    assert.ok(!existsSync(join(path, ".git")));
    const { fixed, problems } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual([codes(fixed), problems], [["link_lost"], []]);
    assert.equal(git(path, "status", "--short"), STATUS);
  });

  it("clears the ref that a killed fetch of a pull request left", async () => {
    const { manager, main } = await projectWithWork();
    git(main, "update-ref", "refs/wtask/fetch/0123456789ab", "HEAD");
    git(main, "update-ref", "refs/wtask-fetch-0123456789ab", "HEAD");
    const { fixed, problems } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual([codes(fixed), problems], [["temporary_file", "temporary_file"], []]);
    assert.equal(git(main, "for-each-ref", "refs/wtask", "refs/wtask*"), "");
  });

  it("never prunes a missing folder, which may be on an unplugged disk", async () => {
    const { manager, path, main } = await projectWithWork();
    renameSync(path, join(main, ".git", "unplugged"));
    const { problems } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual(codes(problems), ["folder_missing"]);
    renameSync(join(main, ".git", "unplugged"), path);
    await assertSound(manager);
  });

  it("sets a damaged ledger aside, and goes on from the last good copy", async () => {
    const { manager, main } = await projectWithWork();
    const store = join(main, ".git", "wtask");
    write(store, { "ledger.json": '{"version": 1, "tas' });
    assert.deepEqual(codes((await manager.upkeep.doctor({ fix: true })).fixed), [
      "ledger_unreadable",
    ]);
    assert.equal((await manager.worktrees.get("fix")).task_id, 1);
    const aside = readdirSync(store).find((name) => name.includes("damaged"));
    assert.equal(read(store, aside), '{"version": 1, "tas');
  });

  for (const trace of ["the event log", "the damaged file"]) {
    it(`never reuses a task id that only ${trace} still shows`, async () => {
      const { manager, main, path } = await projectWithWork();
      await manager.tasks.add({ subject: "Second" });
      const store = join(main, ".git", "wtask");
      const torn = trace === "the event log" ? "" : read(store, "ledger.json").slice(0, -9);
      if (torn) rmSync(join(store, "events.jsonl"));
      write(store, { "ledger.json": torn, "ledger.last-good.json": "" });
      assert.deepEqual((await manager.upkeep.doctor({ fix: true })).problems, []);
      assert.equal((await manager.tasks.add({ subject: "Third" })).id, 3);
      assert.equal(git(path, "status", "--short"), STATUS);
    });
  }

  it("leaves a newer version's ledger as it is", async () => {
    const { manager, main } = await projectWithWork();
    write(main, { ".git/wtask/ledger.json": '{"version": 99}' });
    assert.equal((await manager.upkeep.doctor({ fix: true })).problems[0].code, "ledger_too_new");
    assert.equal(read(main, ".git/wtask/ledger.json"), '{"version": 99}');
  });

  it("mends half-written records of git's, and deletes stale drafts", async () => {
    const { manager, main, path } = await projectWithWork();
    write(join(main, ".git"), {
      "worktrees/fix/commondir": "",
      "worktrees/begun/locked": "initializing",
      "wtask/ledger.json.0123456789ab.tmp": "{",
    });
    const { fixed, problems } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual(problems, []);
    assert.deepEqual(codes(fixed), [
      "half_written_record",
      "half_written_record",
      "temporary_file",
    ]);
    assert.deepEqual(readdirSync(join(main, ".git", "worktrees")), ["fix"]);
    assert.equal(git(path, "status", "--short"), STATUS);
  });

  it("names a deleted branch and an old lock of git's, and touches neither", async () => {
    const { manager, main } = await projectWithWork();
    git(main, "update-ref", "-d", "refs/heads/wt/fix");
    write(main, { ".git/index.lock": "" });
    utimesSync(join(main, ".git/index.lock"), 1, 1);
    const { problems } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual(codes(problems), ["branch_gone", "git_lock_left"]);
  });
});
