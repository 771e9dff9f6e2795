import assert from "node:assert/strict";
import { chmodSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { git, itOnUnix, makeRepository, read, rejectsWith, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

const crlf = (text: string) => text.replaceAll("\n", "\r\n");
const modeOf = (...path: string[]) => (statSync(join(...path)).mode & 0o777).toString(8);

/** As nbstripout does, the filter keeps a notebook's output from git. */
function withNotebook() {
  const main = makeRepository({ ".gitattributes": "*.nb filter=strip\n", "a.nb": lines() });
  git(main, "config", "filter.strip.clean", "sed /^output/d");
  return makeScenario({}, main);
}

describe("what apply does not merge", () => {
  const output = { 15: "line 15\noutput 42" };

  it("stays, if a clean filter hides it", async () => {
    const { main, integration, edited } = await withNotebook();
    await edited("one", { "a.nb": lines({ 2: "one" }) });
    write(main, { "a.nb": lines(output) });
    await integration.apply("one");
    assert.equal(read(main, "a.nb"), lines({ 2: "one", ...output }));
  });

  it("goes along with a rename", async () => {
    const { main, integration, edited } = await withNotebook();
    const one = await edited("one", { "a.nb": lines({ 2: "one" }) });
    renameSync(join(one, "a.nb"), join(one, "b.nb"));
    write(main, { "a.nb": lines(output) });
    await integration.apply("one");
    assert.equal(read(main, "b.nb"), lines({ 2: "one", ...output }));
  });

  it("stops it, where the hidden lines have no place left", async () => {
    const { main, integration, edited } = await withNotebook();
    const one = await edited("one", { "a.nb": lines({ 15: "one", 16: "one" }), "b.txt": "b" });
    write(main, { "a.nb": lines(output) });
    git(main, "add", "a.nb");
    await rejectsWith(integration.apply("one"), "hidden_content", /a\.nb/);
    rmSync(join(one, "a.nb"));
    await rejectsWith(integration.apply("one"), "hidden_content", /a\.nb/);
    assert.equal(read(main, "a.nb"), lines(output));
    assert.equal(git(main, "status", "--porcelain"), "");
  });

  it("includes line ends that git would have written otherwise", async () => {
    const names = ["dos.txt", "mixed.txt", "unix.bat", "gone.txt"];
    const main = makeRepository({
      ".gitattributes": "*.txt text eol=lf\n*.bat text eol=crlf\n",
      ...Object.fromEntries(names.map((name) => [name, lines({ 0: name })])),
    });
    const { integration, edited } = await makeScenario({}, main);
    const changed = (name: string) => lines({ 0: name, 2: "one" });
    const one = await edited("one", Object.fromEntries(names.map((it) => [it, changed(it)])));
    rmSync(join(one, "gone.txt"));
    const mixed = (text: string) => text.replace("line 15\n", "line 15\r\n");
    write(main, {
      "dos.txt": crlf(read(main, "dos.txt")),
      "gone.txt": crlf(read(main, "gone.txt")),
      "mixed.txt": mixed(read(main, "mixed.txt")),
    });
    await integration.apply("one");
    assert.deepEqual(
      [read(main, "dos.txt"), read(main, "mixed.txt"), read(main, "unix.bat")],
      [crlf(changed("dos.txt")), mixed(changed("mixed.txt")), changed("unix.bat")],
    );
  });

  it("includes the byte order of an encoding", async () => {
    const main = makeRepository({ ".gitattributes": "*.rc text working-tree-encoding=UTF-16\n" });
    const little = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
    const big = (text: string) => little(text).swap16();
    write(main, { "big.rc": big(lines()), "little.rc": little(lines()) });
    git(main, "add", ".");
    git(main, "commit", "-m", "Resources");
    const { integration, edited } = await makeScenario({}, main);
    const text = lines({ 2: "öne" });
    await edited("one", { "big.rc": little(text), "little.rc": little(text) });
    await integration.apply("one");
    assert.deepEqual(readFileSync(join(main, "big.rc")), big(text));
    assert.deepEqual(readFileSync(join(main, "little.rc")), little(text));
  });

  itOnUnix("includes the permissions of files and folders", async () => {
    const main = makeRepository({ key: "1", run: "2", "private/old": lines() });
    const { integration, edited } = await makeScenario({}, main);
    const one = await edited("one", { key: "one" });
    chmodSync(join(one, "run"), 0o755);
    renameSync(join(one, "private/old"), join(one, "private/new"));
    const modes = { key: 0o600, run: 0o640, "private/old": 0o444, private: 0o700 };
    for (const [name, mode] of Object.entries(modes)) chmodSync(join(main, name), mode);
    await integration.apply("one");
    assert.deepEqual(
      ["key", "run", "private/new", "private"].map((name) => modeOf(main, name)),
      ["600", "750", "444", "700"],
    );
  });

  itOnUnix("includes an executable bit that git is told to overlook", async () => {
    const { main, integration, edited } = await makeScenario();
    git(main, "config", "core.fileMode", "false");
    await edited("one", { "a.txt": "one" });
    chmodSync(join(main, "a.txt"), 0o755);
    await integration.apply("one");
    assert.deepEqual([read(main, "a.txt"), modeOf(main, "a.txt")], ["one", "755"]);
  });
});
