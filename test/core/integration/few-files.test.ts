import assert from "node:assert/strict";
import { chmodSync, renameSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { diffChanges } from "../../../src/core/git/diff-changes";
import { replaceFiles } from "../../../src/core/git/replace-files";
import { Git } from "../../../src/core/git/runner";
import { commit, git, itOnUnix, read, write } from "../../support/sandbox";
import { makeScenario } from "./scenario";

/** A worktree with a commit of its own, whose target has changed `lib/a.txt` since. */
async function behind() {
  const scenario = await makeScenario();
  const { main, integration, committed } = scenario;
  commit(main, { "lib/a.txt": "old\n", "other.txt": "other\n" });
  const one = await committed("one", { "own.txt": "own\n" });
  commit(main, { "lib/a.txt": "old\nnew\n" });
  const update = async () => {
    const [{ outcome, reason }] = await integration.updateAll();
    return reason?.code ?? outcome;
  };
  return { ...scenario, one, update };
}

const stateOf = (path: string) => git(path, "status", "--porcelain=v2", "--branch");

describe("updating all worktrees by a few files", () => {
  it("keeps uncommitted work out of the merge, and through an undo", async () => {
    const { one, integration, update } = await behind();
    write(one, { "other.txt": "edited", "notes.txt": "notes" });
    const before = stateOf(one);
    assert.equal(await update(), "updated");
    assert.equal(read(one, "lib/a.txt"), "old\nnew\n");
    assert.equal(git(one, "diff", "--name-only", "main", "HEAD"), "own.txt");
    await integration.undoUpdates();
    assert.deepEqual([stateOf(one), read(one, "other.txt")], [before, "edited"]);
  });

  const edits: Record<string, (path: string) => unknown> = {
    "an edit that equals the update": (path) => write(path, { "lib/a.txt": "old\nnew\n" }),
    "an emptied file": (path) => write(path, { "lib/a.txt": "" }),
    "a deleted file": (path) => rmSync(join(path, "lib/a.txt")),
    "a new mode": (path) => chmodSync(join(path, "lib/a.txt"), 0o755),
    "a staged file": (path) => git(path, "rm", "--cached", "other.txt"),
    "a link in a folder's place": (path) => {
      renameSync(join(path, "lib"), join(path, "moved"));
      symlinkSync("moved", join(path, "lib"));
    },
  };
  for (const [what, edit] of Object.entries(edits)) {
    itOnUnix(`leaves a worktree with ${what}`, async () => {
      const { one, update } = await behind();
      edit(one);
      const before = stateOf(one);
      assert.deepEqual([await update(), stateOf(one)], ["uncommitted_work", before]);
    });
  }

  it("overwrites no edit that is made after the check", async () => {
    const { main, one } = await behind();
    const checkout = new Git({}, one);
    commit(main, { "added.txt": "added" });
    const changes = await diffChanges(checkout, "HEAD~", "main");
    write(one, { "lib/a.txt": "own\n" });
    const before = stateOf(one);
    assert.deepEqual([await replaceFiles(checkout, changes), stateOf(one)], [false, before]);
    git(one, "add", "lib/a.txt");
    assert.deepEqual(
      [await replaceFiles(checkout, changes), read(one, "lib/a.txt")],
      [false, "own\n"],
    );
  });

  it("updates a file that was only touched, and keeps a skip-worktree flag", async () => {
    const { main, one, update } = await behind();
    utimesSync(join(one, "lib/a.txt"), 1, 1);
    assert.equal(await update(), "updated");
    git(one, "update-index", "--skip-worktree", "lib/a.txt");
    commit(main, { "lib/a.txt": "newer\n" });
    assert.equal(await update(), "updated");
    assert.equal(git(one, "ls-files", "-v", "lib/a.txt"), "S lib/a.txt");
  });

  itOnUnix("leaves what a checkout would, for any name, mode and line end", async () => {
    const { main, one, update } = await behind();
    const odd = ['say "hi"', "back\\slash", "tab\tand\nline", "größe 🌳", " b/x ", "-"];
    const named = (text: string) => Object.fromEntries(odd.map((name) => [name, text]));
    commit(main, { ".gitattributes": "*.bat eol=crlf\n", "gone/deep/x": "x", place: "file" });
    assert.equal(await update(), "updated");
    const steps = [
      () => write(main, { ...named("1"), "run.bat": "a\n", empty: "", binary: "\0\x01" }),
      () => write(main, { ...named("2 \n"), empty: "full", binary: "" }),
      () => chmodSync(join(main, "binary"), 0o755),
      () => git(main, "rm", "-r", "--", "gone", "place", "tab\tand\nline"),
      () => write(main, { "place/inside": "folder" }),
      () => [
        git(main, "rm", "-r", "place", "other.txt"),
        write(main, { place: "", "other.txt/x": "" }),
      ],
    ];
    for (const step of steps) {
      step();
      commit(main, {});
      assert.deepEqual([await update(), git(one, "status", "--short")], ["updated", ""]);
    }
    assert.equal(git(one, "diff", "--name-only", "main"), "own.txt");
    assert.deepEqual([read(one, "run.bat"), git(one, "clean", "-nd")], ["a\r\n", ""]);
  });
});
