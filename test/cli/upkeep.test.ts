import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, makeRepository, temporaryFolder } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask's upkeep commands", () => {
  it("clean up a merged worktree, delete its branch and undo that", async () => {
    const main = makeRepository();
    commit((await wtaskJson(main, "create", "fix")).path, { "a.txt": "fixed" });
    git(main, "merge", "wt/fix");
    assert.match(
      (await wtask(main, "clean")).stdout,
      /fix +can go +just now +\d+ B +Merged into main/,
    );
    assert.equal((await wtask(main, "delete-branch", "fix")).code, 3);
    const { removable, removed, skipped } = await wtaskJson(main, "clean", "--apply", "--fetch");
    assert.deepEqual([removable[0].name, removed[0].name, skipped], ["fix", "fix", []]);
    assert.equal((await wtaskJson(main, "delete-branch", "fix")).status, "removed");
    assert.equal(git(main, "branch", "--list", "wt/fix"), "");
    await wtaskJson(main, "restore-branch", "fix");
    assert.equal(git(main, "rev-parse", "wt/fix"), git(main, "rev-parse", "main"));
  });

  it("sweep by the given age", async () => {
    const main = makeRepository();
    await wtaskJson(main, "create", "run", "--ephemeral");
    assert.equal((await wtask(main, "sweep", "--older-than", "-1")).code, 2);
    assert.deepEqual(
      (await wtaskJson(main, "sweep", "--older-than", "0", "--dry-run")).removed,
      [],
    );
    assert.equal((await wtaskJson(main, "sweep", "--older-than", "0")).removed[0].name, "run");
  });

  it("lock, rename, move, explain and prune", async () => {
    const main = makeRepository();
    const path = join(temporaryFolder(), "there");
    await wtaskJson(main, "create", "fix");
    assert.equal((await wtaskJson(main, "lock", "fix", "--reason", "Busy")).lock_reason, "Busy");
    assert.equal((await wtask(main, "move", "fix", path)).code, 3);
    await wtaskJson(main, "unlock", "fix");
    assert.equal((await wtaskJson(main, "rename", "fix", "login")).branch, "wt/login");
    assert.equal((await wtaskJson(main, "move", "login", path)).path, path);
    assert.deepEqual(await wtaskJson(main, "lease", "break", "login"), { broken: [] });

    rmSync(path, { recursive: true });
    assert.match(
      (await wtask(main, "doctor")).stdout,
      /is missing.*\n.*wtask remove login --discard/,
    );
    assert.equal((await wtaskJson(main, "repair")).remaining[0].name, "login");
    assert.equal((await wtaskJson(main, "prune", "login", "--apply")).removed[0].name, "login");
    assert.deepEqual(await wtaskJson(main, "doctor", "--fix"), { problems: [], fixed: [] });
  });
});
