import assert from "node:assert/strict";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkAll } from "../../../src/core/integration/conflicts";
import { contentOf } from "../../../src/core/integration/verification";
import { WorktreeManager } from "../../../src/core/manager";
import { openRepository } from "../../../src/core/model/open-repository";
import { commit, git, itOnUnix, makeRepository, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

/** Five edits of one file. Only those of the same line clash. */
async function crowd() {
  const scenario = await makeScenario();
  for (const [name, line] of Object.entries({ a: 2, b: 2, c: 10, d: 17, e: 17 })) {
    await scenario.edited(name, { "a.txt": lines({ [line]: name }) });
  }
  return scenario;
}

const clashes = ["ab", "de"].map(([a, b]) => ({ a, b, target: false, files: ["a.txt"] }));

describe("conflicts among many worktrees", () => {
  it("are found with fewer processes than pairs", async () => {
    let merges = 0;
    const { integration } = await WorktreeManager.open((await crowd()).main, {
      onGitCall: ({ args }) => (merges += Number(args.includes("merge-tree"))),
    });
    assert.deepEqual(await integration.conflicts(), { conflicts: clashes, unknown: [] });
    assert.ok(merges <= 3, `${merges} processes for ten pairs`);
  });

  it("are all found although git cannot merge some pairs", async () => {
    const { integration, edited } = await crowd();
    const stranger = await edited("stranger");
    git(stranger, "checkout", "--orphan", "unrelated");
    commit(stranger, { "a.txt": "unrelated" });
    const { conflicts, unknown } = await integration.conflicts();
    assert.deepEqual(conflicts, clashes);
    assert.match(unknown.find(({ name }) => name === "stranger").reason, /unrelated histories/);
  });

  it("are not made up from what a merge driver prints, which does not stop a merge either", async () => {
    const { main, integration, committed } = await crowd();
    git(main, "config", "merge.talking.driver", "echo Merging %P; git merge-file %A %O %B");
    write(main, { ".git/info/attributes": "a.txt merge=talking\n" });
    assert.deepEqual(await integration.conflicts(), { conflicts: clashes, unknown: [] });

    await committed("f", { "a.txt": lines({ 6: "f" }) });
    commit(main, { "a.txt": lines({ 13: "main" }) });
    await integration.integrate(["f"]);
    assert.equal(git(main, "show", "main:a.txt"), lines({ 6: "f", 13: "main" }).trim());
  });

  itOnUnix("are looked for in the same content that verification sees", async () => {
    const main = makeRepository({ "a.txt": "a", "d/f": "f", ".gitignore": "*.log\n" });
    const { edited } = await makeScenario({}, main);
    const edits: Record<string, (path: string) => unknown> = {
      odd: (path) => write(path, { ":!a.txt": "1", "*": "1", "x.log": "1", "new/a b": "1" }),
      untracked: (path) => git(path, "rm", "--cached", "a.txt"),
      deleted: (path) => [git(path, "rm", "a.txt"), rmSync(join(path, "d/f"))],
      renamed: (path) => git(path, "mv", "a.txt", "b.txt"),
      folder: (path) => [rmSync(join(path, "a.txt")), write(path, { "a.txt/inner": "1" })],
      link: (path) => [
        rmSync(join(path, "d"), { recursive: true }),
        symlinkSync(".", join(path, "d")),
      ],
      forced: (path) => [
        write(path, { "x.log": "1" }),
        git(path, "add", "-f", "x.log"),
        write(path, { "x.log": "2" }),
      ],
      nested: (path) => [git(path, "init", "inner"), write(path, { "a.txt": "2" })],
      bytes: (path) =>
        process.platform === "linux" &&
        writeFileSync(Buffer.concat([Buffer.from(`${path}/`), Buffer.from([0xff])]), "1"),
    };
    for (const [name, edit] of Object.entries(edits)) edit(await edited(name));
    const repo = await openRepository(main, {});
    const { inputs, results } = await checkAll(repo);
    for (const { worktree } of inputs.slice(1)) {
      assert.equal(results.get(worktree.path).tree, await contentOf(repo, worktree), worktree.name);
    }
  });
});
