import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { makeProject } from "../../support/manager";
import { commit, git, installHook, read, write } from "../../support/sandbox";
import { prepareSpare, snapshot } from "./support";

const name = fc.constantFrom("a.txt", "b.bin", "d", "d/c.txt", "d/e/f.up", "g.up", "é [x].txt");
const content = fc.constantFrom("one\ntwo\n", "one\r\ntwo\r\n", "$Id$\n", "\0\x01\n", "");
const kind = fc.constantFrom("file", "file", "file", "program", "link", "submodule", "gone");
const edits = fc.array(fc.tuple(name, kind, content), { maxLength: 6 });
const attributes = fc.constantFrom("", "*.txt eol=crlf\n", "* ident\n", "*.up filter=where\n");

/** What can change between preparing and creating. */
const drift = fc.oneof(
  { weight: 5, arbitrary: fc.constant(["nothing", ""]) },
  fc.tuple(fc.constantFrom(".gitattributes", "d/.gitattributes"), attributes),
  fc.tuple(fc.constant(".git/info/attributes"), attributes),
  fc.constantFrom(["core.autocrlf", "true"], ["core.symlinks", "false"], ["core.eol", "crlf"]),
  { weight: 3, arbitrary: fc.tuple(fc.constantFrom("edit", "delete", "chmod", "add"), name) },
);

/** Commits through the index, so that links and modes are the same on every platform. */
function commitEdits(main: string, list: readonly (readonly string[])[]) {
  for (const [path, type, text] of list) {
    git(main, "rm", "-r", "-f", "--cached", "--ignore-unmatch", "--", `:(literal)${path}`);
    if (type === "gone") continue;
    write(main, { ".git/blob": type === "link" ? "README.md" : text });
    const blob = git(main, "hash-object", "-w", "--no-filters", ".git/blob");
    const mode = { file: "100644", program: "100755", link: "120000", submodule: "160000" }[type];
    git(main, "update-index", "--add", "--replace", "--cacheinfo", `${mode},${blob},${path}`);
  }
  git(main, "commit", "--allow-empty", "-m", "Edit");
}

function damage(files: string, how: string, path: string) {
  const chosen = join(files, path);
  const file = isFile(chosen) ? chosen : join(files, "README.md");
  const { atime, mtime, size } = fs.statSync(file);
  if (how === "add") write(dirname(file), { "stray.txt": "stray" });
  if (how === "delete") fs.rmSync(file);
  if (how === "chmod") fs.chmodSync(file, 0o400);
  if (how === "edit") {
    fs.writeFileSync(file, "x".repeat(size));
    // Git for Windows has no change time by which to notice that.
    if (process.platform !== "win32") fs.utimesSync(file, atime, mtime);
  }
}

function history(top: string) {
  const log = read(git(top, "rev-parse", "--absolute-git-dir"), "logs", "HEAD");
  return { original: git(top, "rev-parse", "ORIG_HEAD"), log: log.replace(/> \d+ /g, "> ") };
}

function isFile(path: string) {
  return fs.existsSync(path) && fs.lstatSync(path).isFile();
}

describe("a worktree made from the spare", () => {
  it("is what git worktree add makes, hooks included", async () => {
    const outcomes = { taken: 0, refused: 0 };
    const scenario = fc.record({
      attributes,
      first: edits,
      second: fc.oneof(fc.constant([]), edits),
      drift,
    });
    await fc.assert(
      fc.asyncProperty(scenario, async ({ attributes, first, second, drift: [what, value] }) => {
        const { main, manager } = await makeProject();
        commit(main, { ".gitattributes": attributes });
        commitEdits(main, [["g.up", "file", "up\n"], ["a.txt", "file", "a\n"], ...first]);
        // This filter's output depends on the worktree.
        git(main, "config", "filter.where.smudge", "git branch --show-current; cat");
        const log = join(main, ".git", "hook.log");
        for (const hook of ["post-checkout", "post-index-change"]) {
          installHook(main, hook, `echo ${hook} "$@" $(ls) >> '${log}'`);
        }
        const spare = await prepareSpare(manager);
        assert.equal(fs.existsSync(log), false);

        if (second.length > 0) commitEdits(main, second);
        if (what.startsWith(".git/")) write(main, { [what]: value });
        else if (what.endsWith(".gitattributes")) commitEdits(main, [[what, "file", value]]);
        else if (what.startsWith("core.")) git(main, "config", what, value);
        else if (what !== "nothing") damage(spare.files, what, value);

        fs.writeFileSync(log, "");
        const { path, branch } = await manager.worktrees.create({ name: "new" });
        const ours = { ...snapshot(path), hooks: read(log), ...history(path) };
        outcomes[spare.became(path) ? "taken" : "refused"]++;
        if (what === "nothing") assert.ok(spare.became(path));

        fs.writeFileSync(log, "");
        const plain = join(dirname(main), "plain");
        git(main, "worktree", "add", "--force", plain, branch);
        assert.deepEqual(ours, { ...snapshot(plain), hooks: read(log), ...history(plain) });
      }),
      { seed: 7, numRuns: Number(process.env.WTASK_PROPERTY_RUNS ?? 20), endOnFailure: true },
    );
    assert.ok(outcomes.taken > 0 && outcomes.refused > 0, JSON.stringify(outcomes));
  }).timeout(600_000);

  it("shows its index to a hook that follows refs", async () => {
    const { main, manager } = await makeProject();
    const spare = await prepareSpare(manager);
    const log = join(main, ".git", "hook.log");
    installHook(main, "reference-transaction", `git ls-files > '${log}'`);
    const { path } = await manager.worktrees.create({ name: "new" });
    assert.ok(spare.became(path));
    assert.equal(read(log), ".gitignore\nREADME.md\n");
  });
});
