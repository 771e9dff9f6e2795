import assert from "node:assert/strict";
import { join } from "node:path";
import { projectWithTask } from "../core/agents/support";
import {
  eventually,
  hasEnded,
  itOnUnix,
  makeRepository,
  read,
  temporaryFolder,
  write,
} from "../support/sandbox";
import { closeClients, connect } from "./client";

const WAIT = {
  pid: "",
  "wait.js": `const fs = require("fs");
    fs.writeFileSync("pid", String(process.pid));
    setInterval(() => fs.existsSync("go") && (console.log("went"), process.exit()), 10);`,
};

/** Starts the server as Codex does, with a few of its own variables. */
const BARE_CLIENT = `const { PATH, HOME } = process.env;
  require("child_process").spawnSync(process.execPath, process.argv.slice(1),
    { env: { PATH, HOME: process.env.OTHER_HOME ?? HOME }, stdio: "inherit" });`;

async function startLongCall() {
  const { main, path } = await projectWithTask(WAIT);
  const lead = await connect(main, undefined, { args: ["--answer-within", "0.2"] });
  const { content } = await lead.attempt("worktree_run", { name: "fix", command: "node wait.js" });
  const call_id = /^still_running.*call_id "(\w+)"/.exec(content[0].text)[1];
  return { ...lead, path, call_id, pid: await eventually(() => Number(read(path, "pid"))) };
}

describe("what MCP clients need", () => {
  afterEach(closeClients);

  it("a long call is answered early, goes on, and gives its result once", async () => {
    const { attempt, refuses, path, call_id } = await startLongCall();
    await refuses("wait", { call_id }, new RegExp(`still_running.*${call_id}`));
    write(path, { go: "" });
    const result = await eventually(
      async () => (await attempt("wait", { call_id })).structuredContent,
    );
    assert.deepEqual([result.exit_code, result.output.trim()], [0, "went"]);
    await refuses("wait", { call_id }, /call_not_found/);
  });

  itOnUnix("a call that nobody waits for ends with the server", async () => {
    const { client, pid } = await startLongCall();
    await client.close();
    await hasEnded(pid);
  });

  it("every tool raises Claude Code's limit, and each role is told of the stash", async () => {
    const main = makeRepository();
    for (const owner of [undefined, "one"]) {
      const { tools, client } = await connect(main, owner);
      assert.ok(tools.every((it) => it._meta["anthropic/maxResultSizeChars"] > 6 * 50_000));
      assert.match(client.getInstructions().slice(0, 2048), /Never use git stash.*Commit instead/);
    }
  });

  itOnUnix(
    "a bare environment hides none of the user's settings, and gains no secret",
    async () => {
      const { main } = await projectWithTask();
      const XDG_CONFIG_HOME = join(temporaryFolder(), "my séttings");
      write(XDG_CONFIG_HOME, { "wtask/config.json": JSON.stringify({ env: { MINE: "yes" } }) });
      const request = { name: "fix", command: 'echo "$MINE,$API_KEY"; exit 1' };
      const start = (env = {}) =>
        connect(main, undefined, {
          name: "codex-mcp-client",
          through: ["-e", BARE_CLIENT, "--"],
          env: { XDG_CONFIG_HOME, API_KEY: "secret", ...env },
        });
      const { call } = await start();
      const { output, warnings } = await call("worktree_run", request);
      assert.equal(output, "yes,\n");
      assert.match(warnings[0], /env_vars/);
      assert.equal((await call("worktree_run", request)).warnings, undefined);
      const elsewhere = await start({ OTHER_HOME: temporaryFolder() });
      assert.equal((await elsewhere.call("worktree_run", request)).output, ",\n");
    },
  );
});
