import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { closeClients, connect } from "../mcp/client";
import { cloneRepository, git, itOnUnix, makeRepository, write } from "../support/sandbox";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

describe("a name that a remote's branch has", () => {
  afterEach(closeClients);

  it("is refused without a base and taken with one, by the command and over MCP alike", async () => {
    const origin = makeRepository();
    for (const name of ["one", "two", "three"]) git(origin, "branch", name);
    const main = cloneRepository(origin);
    const lead = await connect(main);
    assert.match((await wtask(main, "create", "one")).stderr, /remote already has/);
    await wtaskJson(main, "create", "one", "--from", "main");
    await lead.call("worktree_create", { name: "two", base_ref: "main" });
    await lead.refuses("worktree_create", { name: "three" }, /remote already has[^]*base_ref/);
    await wtaskJson(main, "create", "three", "--with-changes");
  });
});

describe("wtask enter --open", () => {
  itOnUnix("does not pass the main checkout's environment on to the editor", async () => {
    const main = makeRepository();
    await wtaskJson(main, "create", "fix");
    const WTASK_EDITOR = join(main, "editor");
    writeFileSync(WTASK_EDITOR, '#!/bin/sh\necho "[$VIRTUAL_ENV]"', { mode: 0o755 });
    const env = { ...process.env, WTASK_EDITOR, VIRTUAL_ENV: join(main, ".venv") };
    const { stderr } = await startWtask(main, ["enter", "fix", "--open"], { env }).finished;
    assert.equal(stderr, "[]\n");
  });

  itOnUnix("names the folders of a workspace file that are not the worktree's", async () => {
    const api = makeRepository({}, "api");
    const folders = [{ path: "." }, { path: "web" }, { path: api }, { path: "../docs" }];
    const main = makeRepository({
      "web/a": "",
      "all.code-workspace": `// Ours\n${JSON.stringify({ folders })}`,
      "web/broken.code-workspace": "{",
    });
    write(join(main, ".."), { "docs/a": "" });
    await wtaskJson(main, "create", "fix");
    const env = { ...process.env, WTASK_EDITOR: "true" };
    const open = async (name: string) =>
      (await startWtask(main, ["enter", name, "--open"], { env }).finished).stderr;

    const lines = (await open("fix")).trimEnd().split("\n");
    assert.equal(lines.length, 2, lines.join("\n"));
    assert.ok(lines[0].includes(`${api} is still the original`), lines[0]);
    assert.ok(lines[1].includes(`The original is ${join(main, "..", "docs")}`), lines[1]);
    assert.equal(await open(main), "");
  });
});
