import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { configure, projectWithTask } from "../core/agents/support";
import { git, read, write } from "../support/sandbox";
import { wtask } from "../support/wtask";
import { closeClients, connect } from "./client";

const CHECK = {
  "check.js": `if (require("fs").existsSync("bug")) { console.log("\\x1b[31mfound a bug"); process.exit(4); }`,
};

describe("a lead that finishes work", () => {
  afterEach(closeClients);

  it("writes in a worktree outside its folder, and nowhere else", async () => {
    const { main, path } = await projectWithTask();
    const { call, refuses } = await connect(main);
    assert.match((await call("worktree_enter", { name: "fix" })).access, /worktree_write/);
    const inside = await connect(path);
    assert.equal((await inside.call("worktree_enter", { name: "fix" })).access, undefined);

    const file = { name: "fix", path: "src/a.txt" };
    await call("worktree_write", { ...file, content: "one two" });
    await call("worktree_write", { ...file, old_text: "two", content: "$&" });
    assert.equal((await call("worktree_read", file)).content, "one $&");
    assert.equal(read(path, "src/a.txt"), "one $&");
    await refuses("worktree_write", { ...file, path: "../a", content: "" }, /outside/);
    await refuses("worktree_write", { ...file, name: main, content: "" }, /main_checkout/);
    assert.equal(git(main, "status", "--short"), "");
  });

  it("reads a long diff in pages that add up to the patch", async () => {
    const { main, path } = await projectWithTask();
    write(path, { "big.txt": "é😀 line\n".repeat(15_000) });
    const { call } = await connect(main);
    const pages = [await call("worktree_diff", { name: "fix" })];
    while (pages.at(-1).truncated)
      pages.push(await call("worktree_diff", { name: "fix", offset: pages.at(-1).next_offset }));
    assert.ok(pages.length > 2);
    assert.equal(pages.map((it) => it.patch).join(""), (await wtask(main, "diff", "fix")).stdout);
    const { files } = await call("worktree_diff", { name: "fix", stat: true });
    assert.deepEqual([files[0].path, files[0].insertions], ["big.txt", 15_000]);
  });

  it("verifies, and resolves what an update leaves in conflict", async () => {
    const { main, path } = await projectWithTask(CHECK);
    const { call, refuses } = await connect(main);
    const fix = { name: "fix" };
    assert.equal((await call("worktree_verify", fix)).state, "none");
    configure(main, { verify: ["node check.js"] });
    assert.equal((await call("worktree_verify", fix)).state, "passed");
    write(path, { bug: "", "README.md": "ours\n" });
    const { state, exit_code, output } = await call("worktree_verify", fix);
    assert.deepEqual([state, exit_code, output.trim()], ["failed", 4, "found a bug"]);

    write(main, { "README.md": "theirs\n" });
    git(main, "commit", "-qam", "Theirs");
    const { conflicts } = await call("worktree_status", { ...fix, conflicts: true });
    assert.deepEqual(conflicts[0].files, ["README.md"]);
    await refuses("worktree_update", fix, /uncommitted_work[^]*pass commit/);
    const update = await call("worktree_update", { ...fix, commit: "Ours" });
    assert.deepEqual([update.outcome, update.files], ["conflicts", ["README.md"]]);
    assert.match(read(path, "README.md"), /ours\n[^]*theirs\n/);
  });

  it("integrates only with the right, and only what passes", async () => {
    const { main, manager, path } = await projectWithTask(CHECK);
    configure(main, { verify: ["node check.js"] });
    const broken = await manager.worktrees.create({ name: "broken" });
    write(path, { "a.txt": "a" });
    write(broken.path, { bug: "" });
    const request = { names: ["broken", "fix"], commit: "Work", remove: true };
    const plain = await connect(main);
    assert.match(plain.client.getInstructions(), /may not merge.*--allow-integrate/);
    await assert.rejects(plain.call("worktree_integrate", request), /not found/);
    const asTeammate = ["mcp", "--role", "teammate", "--owner", "one", "--allow-integrate"];
    assert.match((await wtask(main, ...asTeammate)).stderr, /is for a lead/);

    const { call } = await connect(main, undefined, { args: ["--allow-integrate"] });
    const { integrations, removed } = await call("worktree_integrate", request);
    assert.deepEqual(
      integrations.map((it) => it.outcome),
      ["failed", "landed"],
    );
    assert.match(integrations[0].output, /found a bug/);
    assert.deepEqual([removed, read(main, "a.txt")], [["fix"], "a"]);
    assert.deepEqual(
      [main, broken.path].map((it) => existsSync(join(it, "bug"))),
      [false, true],
    );
    assert.equal(manager.tasks.get(1).status, "completed");
  });
});
