import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { closeClients, connect } from "../mcp/client";
import { itOnUnix, makeRepository, read, temporaryFolder, write } from "../support/sandbox";
import { onTerminal } from "../support/terminal";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

describe("the first worktree, with no configuration", () => {
  it("says what is missing, and the advice works", async () => {
    const main = makeRepository({
      "web/package.json": "{}",
      "web/package-lock.json": '{"lockfileVersion": 3, "packages": {"": {}}}',
    });
    write(main, { ".env": "A=1" });
    const { stderr } = await wtask(main, "create", "a");
    assert.match(stderr, /lacks \.env.*cd web && npm ci.*wtask init && wtask setup a/);
    await wtaskJson(main, "init");
    const { path, setup } = await wtaskJson(main, "setup", "a");
    assert.deepEqual([read(path, ".env"), setup.state], ["A=1", "done"]);
    assert.doesNotMatch((await wtask(main, "create", "b")).stderr, /wtask init/);
  });

  it("says the same to an agent", async () => {
    const main = makeRepository({ "package-lock.json": "" });
    try {
      const { warnings } = await (await connect(main)).call("worktree_create", { name: "a" });
      assert.match(warnings.join(), /npm ci.*wtask init/);
    } finally {
      await closeClients();
    }
  });

  itOnUnix("asks on a terminal, and after a No again only for wtask setup", async () => {
    const main = makeRepository();
    write(main, { ".env": "PORT=3000" });
    const copied = (name: string) => existsSync(join(`${main}.worktrees`, name, ".env"));
    const question = /Copy \.env into new worktrees\?/;
    assert.match(await onTerminal(main, "n", "create", "a"), question);
    assert.doesNotMatch(await onTerminal(main, "y", "create", "b"), /\?|wtask init/);
    assert.deepEqual([copied("a"), copied("b")], [false, false]);
    assert.match(await onTerminal(main, "y", "setup", "a"), question);
    assert.doesNotMatch(await onTerminal(main, "n", "create", "c"), question);
    assert.deepEqual([copied("a"), copied("c")], [true, true]);
    const { PORT, WTASK_PORT } = await wtaskJson(main, "env", "a");
    assert.equal(PORT, WTASK_PORT);
  });
});

describe("a worktree's variables", () => {
  async function withVariables() {
    const main = makeRepository({ ".wtask.json": '{"env": {"DB": "db-${name}"}}', "web/a": "" });
    await wtaskJson(main, "approve", "--yes");
    const [a, b] = [await wtaskJson(main, "create", "a"), await wtaskJson(main, "create", "b")];
    return { main, a: a.path, b: b.path };
  }

  it("are named by enter, if it cannot set them", async () => {
    const { main, a } = await withVariables();
    const { stdout, stderr } = await wtask(join(main, "web"), "enter", "a");
    assert.deepEqual([stdout, stderr.includes("wtask env a")], [`${a}\n`, true]);
  });

  itOnUnix("reach Claude Code's commands, in whichever worktree they run", async () => {
    const { main, a, b } = await withVariables();
    for (const start of [main, a]) {
      const file = join(temporaryFolder(), "session.sh");
      const env = { ...process.env, CLAUDE_ENV_FILE: file };
      const { child, finished } = startWtask(start, ["hook", "session"], { env });
      child.stdin.end(JSON.stringify({ cwd: start }));
      assert.deepEqual(await finished, { code: 0, stdout: "", stderr: "" });
      const seen = [join(a, "web"), b, main, join(main, "web"), temporaryFolder()].map((cwd) => {
        const run = spawnSync("bash", ["-c", `. '${file}' && echo "$DB"`], {
          cwd,
          encoding: "utf8",
        });
        return run.stdout.trim() + run.stderr;
      });
      assert.deepEqual(seen, ["db-a", "db-b", "", "", ""]);
    }
  });
});
