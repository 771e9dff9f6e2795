import assert from "node:assert/strict";
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { openManager } from "../../support/manager";
import {
  commit,
  git,
  itOnUnix,
  makeRepository,
  read,
  rejectsWith,
  write,
} from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

describe("apply", () => {
  it("merges committed and uncommitted changes into the files, and leaves the index alone", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": lines({ 2: "one" }) });
    rmSync(join(one, "README.md"));
    write(one, { "README.md/image.bin": Buffer.from([0, 255, 13, 10]) });
    write(main, { "a.txt": lines({ 17: "mine" }) });
    git(main, "add", "a.txt");
    const index = readFileSync(join(main, ".git/index"));

    assert.equal((await integration.apply("one")).files.length, 3);
    assert.deepEqual(readFileSync(join(main, ".git/index")), index);
    assert.equal(read(main, "a.txt"), lines({ 2: "one", 17: "mine" }));
    assert.deepEqual([...readFileSync(join(main, "README.md/image.bin"))], [0, 255, 13, 10]);
    assert.deepEqual(readdirSync(main).sort(), [".git", ".gitignore", "README.md", "a.txt"]);
    assert.deepEqual((await integration.apply("one")).files, []);
  });

  it("brings only the worktree's own changes into an older checkout", async () => {
    const { main, edited } = await makeScenario();
    const older = await edited("older");
    commit(main, { "later.txt": "l" });
    await edited("one", { "b.txt": "b" });
    await (await openManager(older)).manager.integration.apply("one");
    assert.equal(git(older, "status", "--porcelain"), "?? b.txt");
  });

  it("brings only what came after a squash", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": lines({ 2: "one" }), "debug.cfg": "on" });
    commit(main, { "later.txt": "l" });
    assert.ifError((await integration.integrate(["one"], { strategy: "squash" })).error);
    rmSync(join(one, "debug.cfg"));
    write(one, { "a.txt": lines({ 2: "again" }) });
    await integration.apply("one");
    assert.equal(git(main, "status", "--porcelain"), " M a.txt\n D debug.cfg");
  });

  it("changes nothing on a conflict, an ignored file or a hidden edit", async () => {
    const { main, integration, edited } = await makeScenario();
    await edited("one", { "a.txt": lines({ 2: "one" }), ".gitignore": "", ".env": "theirs" });
    write(main, { "a.txt": lines({ 2: "mine" }), ".env": "mine" });
    await rejectsWith(integration.apply("one"), "apply_conflict", /a\.txt/);
    git(main, "update-index", "--assume-unchanged", "a.txt");
    await rejectsWith(integration.apply("one"), "files_in_the_way", /a\.txt\n\.env/);
    assert.deepEqual([read(main, "a.txt"), read(main, ".env")], [lines({ 2: "mine" }), "mine"]);
    assert.equal(git(main, "status", "--porcelain"), "");
  });

  it("keeps the checkout's line ends", async () => {
    const main = makeRepository({ ".gitattributes": "*.txt eol=crlf\n", "a.txt": "a\r\n" });
    const { integration, edited } = await makeScenario({}, main);
    await edited("one", { "a.txt": "a\r\nb\r\n" });
    await integration.apply("one");
    assert.equal(read(main, "a.txt"), "a\r\nb\r\n");
  });

  itOnUnix("brings links and modes, and replaces an empty folder", async () => {
    const { main, integration, edited } = await makeScenario();
    const one = await edited("one");
    chmodSync(join(one, "a.txt"), 0o755);
    symlinkSync("a.txt", join(one, "link"));
    mkdirSync(join(main, "link", "empty"), { recursive: true });
    await integration.apply("one");
    assert.equal(readlinkSync(join(main, "link")), "a.txt");
    assert.equal(statSync(join(main, "a.txt")).mode & 0o100, 0o100);
  });

  itOnUnix("puts everything back when the last file cannot be written", async () => {
    const { main, integration, edited } = await makeScenario();
    const files = { "a.txt": "one", "new/b.txt": "b", "z/c.txt": "c" };
    await edited("one", files);
    // While the new files are being prepared, something takes the last one's place.
    write(main, { ".git/info/attributes": "c.txt filter=intruder" });
    git(main, "config", "filter.intruder.smudge", "echo mine > z; cat");
    await assert.rejects(integration.apply("one"), /EEXIST|ENOTDIR/);
    assert.equal(git(main, "status", "--porcelain"), "?? z");
    assert.deepEqual(readdirSync(main).sort(), [".git", ".gitignore", "README.md", "a.txt", "z"]);
  });
});
