import assert from "node:assert/strict";
import { makeProject } from "../../support/manager";
import { git, read, write } from "../../support/sandbox";
import { prepareSpare } from "./support";

describe("a spare and git replace", () => {
  it("give the content that git gives now", async () => {
    const { main, manager } = await makeProject({ "a.txt": "old" });
    write(main, { ".git/new": "new" });
    const old = git(main, "rev-parse", "HEAD:a.txt");
    const create = async (name: string) => (await manager.worktrees.create({ name })).path;

    await prepareSpare(manager);
    git(main, "replace", old, git(main, "hash-object", "-w", ".git/new"));
    assert.equal(read(await create("replaced"), "a.txt"), "new");

    const spare = await prepareSpare(manager);
    assert.ok(spare.became(await create("unchanged")));

    await prepareSpare(manager);
    git(main, "replace", "--delete", old);
    assert.equal(read(await create("put-back"), "a.txt"), "old");
  });
});
