import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { Git } from "../../../src/core/git/runner";
import { readWholeStatus, updateStatus } from "../../../src/core/watching/partial-status";
import { commit, git, makeRepository, temporaryFolder, write } from "../../support/sandbox";

const PATHS = [
  ...["a", "ab", "a/b", "d", "d/x", "d/y", "d/e", "d/e/z", "d-x", "[d]", "é f", "crlf.txt"],
  ...["node_modules", "node_modules/kept", "node_modules/new", "d/.env", "sub/README.md", "sub/n"],
];
const path = fc.constantFrom(...PATHS);
const text = fc.constantFrom("one\n".repeat(20), "two\n".repeat(20), "");

const step = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constant("write"), path, text) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("delete"), path) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("move"), path, path) },
  fc.tuple(fc.constantFrom("link", "chmod", "init"), path),
  fc.tuple(
    fc.constant("write"),
    fc.constantFrom(".gitignore", "d/.gitignore", ".gitattributes"),
    fc.constantFrom("x\nab\n", "e/\n", "* text\n"),
  ),
);
const staging = fc.tuple(fc.constantFrom("add -A", "add -N", "rm -r --cached"), path);

/** Returns the paths that a watcher would be told of. */
function apply(top: string, [action, name, argument]: readonly string[]) {
  const file = join(top, name);
  const topmostNew = (it: string): string =>
    fs.existsSync(join(top, dirname(it))) ? it : topmostNew(dirname(it));
  const touched = [topmostNew(name)];
  const throughLink = (it: string): boolean =>
    it !== "." &&
    (throughLink(dirname(it)) ||
      (fs.existsSync(join(top, dirname(it), ".")) &&
        !!fs.lstatSync(join(top, it), { throwIfNoEntry: false })?.isSymbolicLink()));
  try {
    if (action !== "delete" && throughLink(name)) return [];
    if (action === "write") write(top, { [name]: argument });
    if (action === "delete") fs.rmSync(file, { recursive: true });
    if (action === "link") fs.symlinkSync("nowhere", file);
    if (action === "chmod") fs.chmodSync(file, 0o755);
    if (action === "init") {
      git(file, "init");
      return [`${name}/.git`];
    }
    if (action === "move") {
      if (name === "sub" || argument === "sub") return [];
      fs.renameSync(file, join(top, argument));
      touched.push(argument);
    }
    return touched;
  } catch {
    return [];
  }
}

describe("reading only the touched paths", () => {
  it("gives what a whole reading gives", async () => {
    const one = "one\n".repeat(20);
    const template = makeRepository({ a: one, "d/x": one, "d/e/z": "z\n", "crlf.txt": "a\r\n" });
    write(template, { "node_modules/kept": "k\n" });
    git(template, "add", "-f", "node_modules/kept");
    git(template, "submodule", "add", makeRepository(), "sub");
    commit(template, {});
    const readings = { partial: 0, whole: 0 };

    const scenario = fc.record({
      before: fc.array(step, { maxLength: 5 }),
      staged: fc.array(staging, { maxLength: 3 }),
      rounds: fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 4 }),
    });
    await fc.assert(
      fc.asyncProperty(scenario, async ({ before, staged, rounds }) => {
        const top = temporaryFolder();
        fs.cpSync(template, top, { recursive: true });
        for (const it of before) apply(top, it);
        const checkout = new Git({}, top).inCheckout(top);
        for (const [command, name] of staged) {
          await checkout.run([...command.split(" "), "--", name], { expect: [0, 1, 128] });
        }
        let { files } = await readWholeStatus(checkout);
        for (const round of rounds) {
          const touched = new Set(round.flatMap((it) => apply(top, it)));
          if (touched.size === 0) continue;
          const reading = await updateStatus(checkout, files, touched);
          readings[reading.scope.has("") ? "whole" : "partial"]++;
          files = reading.files;
          assert.deepEqual(files, (await readWholeStatus(checkout)).files);
        }
      }),
      { seed: 7, numRuns: Number(process.env.WTASK_PROPERTY_RUNS ?? 40), endOnFailure: true },
    );
    assert.ok(readings.partial > readings.whole, JSON.stringify(readings));
  });

  it("keeps a staged rename together when one of its paths is edited", async () => {
    const top = makeRepository({ old: "one\n".repeat(20) });
    git(top, "mv", "old", "new");
    const checkout = new Git({}, top);
    const { files } = await readWholeStatus(checkout);
    write(top, { new: "two\n" });
    const [entry] = (await updateStatus(checkout, files, new Set(["new"]))).files;
    assert.deepEqual([entry.states, entry.renamedFrom], ["RM", "old"]);
  });
});
