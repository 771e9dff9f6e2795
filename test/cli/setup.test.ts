import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { makeRepository, read, write } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("wtask create and setup", () => {
  it("shows the base, and says what stays behind", async () => {
    const main = makeRepository();
    write(main, { "README.md": "Unfinished" });
    const { stdout, stderr } = await wtask(main, "create", "a");
    assert.match(stdout, /Base +main \([0-9a-f]{7}\)/);
    assert.match(stderr, /1 uncommitted file stays behind/);
    assert.doesNotMatch((await wtask(main, "create", "b", "--with-changes")).stderr, /behind/);
  });

  it("skips setup until it is approved, and reports a failed step beside the worktree", async () => {
    const main = makeRepository({ ".wtask.json": '{"setup": ["echo Installing", "exit 4"]}' });
    const skipped = await wtask(main, "create", "a");
    assert.deepEqual([skipped.code, /not approved/.test(skipped.stderr)], [0, true]);
    const unasked = await wtask(main, "approve");
    assert.deepEqual([unasked.code, unasked.stderr.includes("exit 4")], [3, true]);
    await wtaskJson(main, "approve", "--yes");

    const { code, stdout, stderr } = await wtask(main, "create", "b", "--json");
    const { error, worktree } = JSON.parse(stdout);
    assert.deepEqual(
      [code, error.code, error.step, worktree.health],
      [1, "setup_failed", "exit 4", "ok"],
    );
    assert.match(stderr, /^Installing/m);
    assert.equal((await wtaskJson(main, "create", "c", "--no-setup")).setup.state, "pending");
    assert.equal((await wtask(main, "setup", "c")).code, 1);
  });

  it("makes nothing when the configuration has a fault", async () => {
    const main = makeRepository({ ".wtask.json": '{"inclde": []}' });
    const { code, stderr } = await wtask(main, "create", "a");
    assert.deepEqual([code, existsSync(`${main}.worktrees`)], [2, false]);
    assert.match(stderr, /\.wtask\.json:1:2: .*"include"/);
  });

  it("writes a team file that the next worktree uses, and prints the variables", async () => {
    const main = makeRepository();
    write(main, { ".env": "A=1" });
    assert.deepEqual((await wtaskJson(main, "init")).include, ["/.env"]);
    const { path } = await wtaskJson(main, "create", "a");
    assert.equal(read(path, ".env"), "A=1");
    const { WTASK_PORT } = await wtaskJson(main, "env", "a");
    assert.match(
      (await wtask(path, "env")).stdout,
      new RegExp(`^export WTASK_PORT=${WTASK_PORT}$`, "m"),
    );
  });
});
