import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { printableLines, table, toJson } from "../../../src/cli/format";
import { readGitConfig } from "../../../src/core/git/config";
import { excludePath } from "../../../src/core/git/exclude";
import { Git } from "../../../src/core/git/runner";
import { readStatus } from "../../../src/core/git/status";
import { listGitWorktrees } from "../../../src/core/git/worktree";
import { shellWord, shorten } from "../../../src/core/shared/text";
import { readEvents } from "../../../src/core/store/event-log";
import { LedgerFile } from "../../../src/core/store/ledger-file";
import { branchFor, nameFault, nameFromText } from "../../../src/core/model/names";
import { ledgerPath, makeProject } from "../../support/manager";
import { commit, git, itOnUnix, makeRepository, read } from "../../support/sandbox";
import { temporaryFolder, write } from "../../support/sandbox";
import { TERMINAL_CONTROL } from "./odd-text";

const PIECES = [..." \t\n\r'\"\\*?[]!#$`;&|:-.a登😀\x1b\x9b\u202e", "--", "$(x)", "1 .M", "? "];
const oddText = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 8 });
const anyText = fc.oneof(oddText, fc.string({ unit: "binary" }));
const fileName = oddText.filter((name) => !/^\.\.?$/.test(name));
const runs = (numRuns: number) => ({ seed: 1, numRuns });

describe("fuzzing", () => {
  itOnUnix("status gives back any file name, whatever happened to the file", () => {
    const names = fc.uniqueArray(fileName, { minLength: 5, maxLength: 12 });
    const property = fc.asyncProperty(names, async ([edited, from, to, ...untracked]) => {
      const main = makeRepository();
      commit(main, { [edited]: "one", [from]: "two" });
      git(main, "--literal-pathspecs", "mv", "--", `./${from}`, `./${to}`);
      write(main, Object.fromEntries([edited, ...untracked].map((name) => [name, "new"])));
      const entries = await readStatus(new Git({}, main));
      assert.deepEqual(
        new Map(entries.map(({ path, states, renamedFrom }) => [path, [states, renamedFrom]])),
        new Map([
          [edited, [".M", null]],
          [to, ["R.", from]],
          ...untracked.map((name) => [name, ["??", null]] as const),
        ]),
      );
    });
    return fc.assert(property, runs(15));
  });

  itOnUnix("the list of worktrees and git's settings give back any text", () => {
    const main = makeRepository();
    const property = fc.asyncProperty(oddText, async (text) => {
      const padded = `a${text}z`;
      const path = join(temporaryFolder(), padded);
      git(main, "worktree", "add", "--detach", "--lock", "--reason", padded, path);
      git(main, "config", "my.key", padded);
      const listed = await listGitWorktrees(new Git({}, main));
      assert.equal(listed.find((it) => it.path === path)?.lock, padded);
      assert.equal((await readGitConfig(new Git({}, main), "^my\\.")).get("my.key"), padded);
    });
    return fc.assert(property, runs(20));
  });

  itOnUnix("an excluded path hides that file and no other", () => {
    const names = fc.uniqueArray(fileName, { minLength: 2, maxLength: 8 });
    const property = fc.asyncProperty(names, async ([hidden, ...others]) => {
      const main = makeRepository();
      write(main, Object.fromEntries([hidden, ...others].map((name) => [name, ""])));
      excludePath(join(main, ".git"), hidden);
      const paths = (await readStatus(new Git({}, main))).map(({ path }) => path);
      assert.deepEqual(paths.sort(), others.sort());
    });
    return fc.assert(property, runs(25));
  });

  it("git accepts every name that we accept or propose", async () => {
    const name = fc.string({ unit: fc.constantFrom(..."aA1._-/", ".lock", "HEAD", "@") });
    const typed = (await fc.sample(name, runs(600))).filter((it) => !nameFault(it));
    const proposed = (await fc.sample(fc.string({ unit: "grapheme" }), runs(300))).map(
      nameFromText,
    );
    const names = [...typed, ...proposed.filter(Boolean)];
    assert.ok(typed.length > 20 && names.length > typed.length);
    const input = [...new Set(names.map((it) => `verify refs/heads/${branchFor(it, "wt/")}\n`))];
    const main = makeRepository();
    for (const line of input)
      execFileSync("git", ["update-ref", "--stdin"], { cwd: main, input: line });
  });

  itOnUnix("a shell reads a quoted word back as the same text", async () => {
    const words = await fc.sample(oddText, runs(300));
    const script = `printf '%s\\0' ${words.map(shellWord).join(" ")}`;
    const printed = execFileSync("sh", ["-c", script], {
      cwd: temporaryFolder(),
      encoding: "utf8",
    });
    assert.deepEqual(printed.split("\0").slice(0, -1), words);
  });

  it("nothing that is printed can steer a terminal, and JSON loses nothing", () => {
    const property = fc.property(anyText, (text) => {
      const row = table(null, [[text, "end"]]);
      assert.ok(!row.includes("\n"));
      assert.doesNotMatch(row + printableLines(text) + toJson({ text }), TERMINAL_CONTROL);
      assert.deepEqual(JSON.parse(toJson({ text })), { text });
      assert.ok(shorten(text, 4).length <= 4);
      assert.doesNotMatch(shorten(text, 4), /\p{Surrogate}/u);
    });
    return fc.assert(property, runs(1000));
  });

  it("a ledger with any value replaced is either usable or refused by name", async () => {
    const { main, manager } = await makeProject();
    await manager.tasks.add({ subject: "First" });
    await manager.worktrees.create({ newTask: { subject: "Second", blockedBy: [1] } });
    const good = read(ledgerPath(main));
    let places = 0;
    JSON.parse(good, (_, value) => (places++, value));
    const outcomes = new Set<string>();
    const property = fc.asyncProperty(
      fc.nat(places - 1),
      fc.jsonValue({ maxDepth: 1 }),
      async (place, other) => {
        let index = 0;
        const changed = JSON.parse(good, (_, value) => (index++ === place ? other : value));
        writeFileSync(ledgerPath(main), JSON.stringify(changed));
        assert.equal((await manager.worktrees.list())[0].path, main);
        outcomes.add(
          await manager.tasks.add({ subject: "Third" }).then(
            () => "added",
            ({ code }) => code,
          ),
        );
      },
    );
    await fc.assert(property, runs(150));
    outcomes.delete("ledger_too_new");
    assert.deepEqual([...outcomes].sort(), ["added", "ledger_unreadable"]);
  });

  it("any bytes are reported as a damaged ledger, and as no events", () => {
    const folder = join(temporaryFolder(), "store");
    mkdirSync(folder);
    const file = new LedgerFile(folder);
    const property = fc.property(fc.uint8Array(), (bytes) => {
      writeFileSync(file.path, bytes);
      assert.equal(file.read().problem.code, "ledger_unreadable");
      assert.deepEqual(readEvents(file.path, { limit: 5 }).events, []);
    });
    return fc.assert(property, runs(200));
  });
});
