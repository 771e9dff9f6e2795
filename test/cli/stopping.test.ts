import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { closeClients, connect } from "../mcp/client";
import {
  commit,
  eventually,
  git,
  hasEnded,
  itOnUnix,
  read,
  temporaryFolder,
  write,
} from "../support/sandbox";
import { editLedger } from "../support/manager";
import { isAlive, leftPid, makeApp, page, stopApps } from "../support/servers";
import { cliPath, startWtask, wtask, wtaskJson } from "../support/wtask";

const WEB = { serve: { web: "node app.js" } };

async function serverPid(path: string) {
  const [{ url }] = (await wtaskJson(path, "serve")).servers;
  return Number(await page(`${url}/pid`));
}

describe("whatever we started", () => {
  afterEach(async () => {
    await closeClients();
    await stopApps();
  });

  itOnUnix("ends with its worktree, after teardown and without a discard", async () => {
    const seen = join(temporaryFolder(), "seen");
    const { main, path } = await makeApp({
      ...WEB,
      setup: ["node leave.js setup"],
      teardown: [
        `kill -0 $(cat setup.pid) $(cat server.pid) && node leave.js late && cp late.pid '${seen}'`,
      ],
    });
    await wtask(main, "run", "one", "--", "node", "leave.js", "run");
    await (await connect(main)).call("worktree_run", { name: "one", command: "node leave.js mcp" });
    write(path, { "server.pid": String(await serverPid(path)) });
    const pids = await Promise.all(
      ["setup", "run", "mcp", "server"].map((it) => leftPid(path, it)),
    );
    assert.ok(pids.every(isAlive));
    assert.deepEqual((await wtaskJson(main, "remove", "one")).discarded, []);
    assert.deepEqual([...pids, Number(read(seen))].filter(isAlive), []);
  });

  itOnUnix(
    "goes on if the removal is refused, and the user's own process is never ended",
    async () => {
      const { main, path } = await makeApp(WEB);
      const pid = await serverPid(path);
      const env = { ...process.env, ...(await wtaskJson(path, "env")) };
      const own = spawn("sleep", ["100"], { cwd: path, env });
      try {
        assert.match((await wtask(main, "remove", "one")).stderr, /Still running inside: sleep\./);
        assert.ok(isAlive(pid));
        await wtaskJson(main, "remove", "one", "--discard");
        assert.deepEqual([pid, own.pid].map(isAlive), [false, true]);
      } finally {
        own.kill();
      }
    },
  );

  itOnUnix("is stopped after a rename, in that worktree alone", async () => {
    const { main, path } = await makeApp(WEB);
    const two = (await wtaskJson(main, "create", "two")).path;
    // The command in "two" is started from inside one in "one".
    const inner = [process.execPath, cliPath, "run", "two", "--", "node", "leave.js", "run"];
    await wtask(main, "run", "one", "--", ...inner);
    await wtask(main, "run", "one", "--", "node", "leave.js", "run");
    const pids = [await leftPid(path, "run"), await leftPid(two, "run"), await serverPid(path)];
    assert.match((await wtask(main, "rename", "one", "uno")).stderr, /wtask stop one --servers/);
    await wtaskJson(main, "stop", "one", "--servers");
    await wtaskJson(main, "rename", "one", "uno");
    assert.deepEqual(pids.map(isAlive), [true, true, false]);
    const { stopped } = await wtaskJson(main, "agent", "stop", "uno");
    assert.deepEqual(stopped, ["1 background process"]);
    assert.deepEqual(pids.map(isAlive), [false, true, false]);
  });

  itOnUnix("is stopped, except for the command that asks", async () => {
    const { main, path } = await makeApp(WEB);
    const other = startWtask(main, ["run", "one", "--", "sh", "-c", "echo $$ > sh.pid; sleep 100"]);
    await leftPid(path, "sh");
    const own = `'${process.execPath}' '${cliPath}'`;
    const script = `${own} serve && ${own} stop && echo survived`;
    const { stdout } = await wtask(main, "run", "one", "--", "sh", "-c", script);
    assert.match(stdout, /Stopped web\nsurvived/);
    assert.notEqual((await other.finished).code, 0);
  });

  itOnUnix("spares a server when the command that started it is stopped", async () => {
    const { main, path } = await makeApp(WEB);
    // An agent's MCP server lives on after it has started one.
    const { child, finished } = startWtask(main, [
      "run",
      "one",
      "--",
      process.execPath,
      cliPath,
      "mcp",
    ]);
    const clientInfo = { name: "test", version: "1" };
    for (const message of [
      {
        id: 1,
        method: "initialize",
        params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo },
      },
      { method: "notifications/initialized" },
      {
        id: 2,
        method: "tools/call",
        params: { name: "worktree_serve", arguments: { name: "one" } },
      },
    ]) {
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    }
    const url = await eventually(async () => (await wtaskJson(path, "status")).servers[0].url);
    await wtaskJson(main, "agent", "stop", "one");
    await finished;
    assert.equal(await page(url), "first");
  });

  it("keeps its worktree from the sweep, and has its log back after a restore", async () => {
    const { main, path } = await makeApp(WEB);
    await serverPid(path);
    editLedger(main, ({ worktrees }) => (worktrees[0].ephemeral = true));
    assert.match((await wtask(main, "sweep", "--older-than", "0")).stdout, /A server is running/);
    await wtaskJson(main, "remove", "one");
    await wtaskJson(main, "trash", "compact");
    assert.equal((await wtaskJson(main, "restore", "one")).servers[0].state, "stopped");
    assert.match((await wtask(path, "logs")).stdout, /Local:/);
  });

  itOnUnix("ends with an integration's checkout", async () => {
    const seen = join(temporaryFolder(), "seen");
    const { main, path } = await makeApp({ verify: [`node leave.js v && cp v.pid '${seen}'`] });
    commit(path, { "page.txt": "second" });
    await wtaskJson(main, "integrate", "one");
    assert.ok(!isAlive(Number(read(seen))));
  });

  itOnUnix("ends with an isolated run that changed nothing", async () => {
    const { main } = await makeApp(WEB);
    const script = `'${process.execPath}' '${cliPath}' serve >&2; sleep 100 >&- 2>&- & echo $!`;
    const { stdout } = await wtask(main, "isolate", "--", "sh", "-c", script);
    assert.ok(!isAlive(Number(stdout)));
    assert.equal(git(main, "worktree", "list").split("\n").length, 2);
  });

  itOnUnix("can be stopped when the process that kept it was killed", async () => {
    const { main, path } = await makeApp(WEB);
    write(path, { "app.js": read(path, "app.js").replace('"end"', '"never"') });
    const pid = await serverPid(path);
    const leases = join(main, ".git", "wtask", "leases");
    const { holder } = JSON.parse(read(leases, readdirSync(leases)[0]));
    process.kill(holder.pid, "SIGKILL");
    await hasEnded(holder.pid);
    await wtaskJson(path, "stop");
    assert.ok(!isAlive(pid));
  });

  itOnUnix("stops serving when plain git removes the worktree", async () => {
    const { main, path } = await makeApp(WEB);
    const pid = await serverPid(path);
    git(main, "worktree", "remove", path);
    await eventually(() => !isAlive(pid));
  });

  itOnUnix("stops serving when another worktree takes its folder's place", async () => {
    const { main, path } = await makeApp(WEB);
    const pid = await serverPid(path);
    git(main, "worktree", "remove", path);
    git(main, "worktree", "add", "-b", "next", path);
    await eventually(() => !isAlive(pid));
  });

  itOnUnix("does not pass for the server of the worktree that took its place", async () => {
    const { main, path } = await makeApp(WEB);
    await serverPid(path);
    git(main, "worktree", "move", path, `${path}-aside`);
    git(main, "worktree", "add", "-b", "next", path);
    write(path, { "page.txt": "next" });
    const [{ url }] = (await wtaskJson(path, "serve")).servers;
    assert.equal(await page(url), "next");
  });

  itOnUnix("goes on when the record of an earlier worktree in its place is removed", async () => {
    const { main, path } = await makeApp(WEB);
    const { key } = await wtaskJson(path, "status");
    git(main, "worktree", "remove", path);
    git(main, "worktree", "add", "-b", "next", path);
    const pid = await serverPid(path);
    assert.deepEqual((await wtaskJson(main, "stop", key)).stopped, []);
    await wtaskJson(main, "remove", key);
    assert.ok(isAlive(pid));
  });
});
