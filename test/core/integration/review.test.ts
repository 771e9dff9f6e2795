import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { commit, git, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

const listed = (files) =>
  files.map((it) => [it.status, it.renamed_from, it.path].filter(Boolean).join(" "));

describe("review", () => {
  it("lists committed, staged and untracked changes with renames, and none of the target's", async () => {
    const { main, integration, committed } = await makeScenario();
    const start = git(main, "rev-parse", "HEAD");
    const one = await committed("one", { "committed.txt": "c" });
    commit(main, { "later.txt": "l" });
    renameSync(join(one, "a.txt"), join(one, "moved.txt"));
    rmSync(join(one, "README.md"));
    write(one, { "staged.txt": "s", "-new.txt": "n", ".env": "secret" });
    git(one, "add", "staged.txt");

    const { base, files } = await integration.changedFiles("one");
    assert.equal(base, start);
    assert.deepEqual(listed(files), [
      "added -new.txt",
      "deleted README.md",
      "added committed.txt",
      "renamed a.txt moved.txt",
      "added staged.txt",
    ]);
    assert.equal(String(await integration.fileAt(base, "a.txt")), lines());
    assert.equal(await integration.fileAt(base, "moved.txt"), null);
  });

  it("leaves out what an unfinished update brought in", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "a.txt": lines({ 2: "one" }) });
    commit(main, { "a.txt": lines({ 2: "main" }), "later.txt": "l" });
    await integration.updateFromTarget("one");
    assert.deepEqual(listed((await integration.changedFiles("one")).files), ["modified a.txt"]);
  });

  it("compares two worktrees as they are on disk", async () => {
    const { integration, edited, committed } = await makeScenario();
    await committed("one", { "same.txt": "same", "only-one.txt": "1" });
    await edited("two", { "same.txt": "same", "a.txt": "two" });
    assert.deepEqual(listed(await integration.compare("one", "two")), [
      "modified a.txt",
      "deleted only-one.txt",
    ]);
  });
});
