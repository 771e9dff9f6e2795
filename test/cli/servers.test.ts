import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { closeClients, connect } from "../mcp/client";
import { editLedger } from "../support/manager";
import { eventually, itOnUnix, makeRepository, write } from "../support/sandbox";
import { APP_FILES, isAlive, makeApp, page, stopApps } from "../support/servers";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

const WEB = { serve: { web: "node app.js" } };

async function serversOf(main: string) {
  return (await wtaskJson(main, "list")).worktrees.find((it) => it.name === "one").servers;
}

async function errorOf(main: string, ...args: string[]) {
  return JSON.parse((await wtask(main, "--json", ...args)).stdout).error;
}

describe("wtask serve", () => {
  afterEach(async () => {
    await closeClients();
    await stopApps();
  });

  it("gives each server of each worktree its own port, and starts none twice", async () => {
    const { main, path } = await makeApp({ serve: { web: "node app.js", api: "node app.js" } });
    write((await wtaskJson(main, "create", "two")).path, { "page.txt": "second" });
    const [one, again, two] = await Promise.all([
      wtaskJson(path, "serve"),
      wtaskJson(main, "serve", "one"),
      wtaskJson(main, "serve", "two", "--server", "api"),
    ]);
    const port = Number((await wtaskJson(path, "env")).WTASK_PORT);
    assert.deepEqual(one.servers, [
      { name: "web", state: "running", url: `http://127.0.0.1:${port}` },
      { name: "api", state: "running", url: `http://127.0.0.1:${port + 1}` },
    ]);
    assert.deepEqual(again.servers, one.servers);
    assert.equal(await page(one.servers[1].url), "first");
    assert.equal(await page(two.servers[1].url), "second");

    assert.deepEqual((await wtaskJson(path, "stop")).stopped.sort(), ["api", "web"]);
    await assert.rejects(page(one.servers[0].url));
    assert.deepEqual((await serversOf(main))[0], { name: "web", state: "stopped", url: null });
    assert.equal(await page(two.servers[1].url), "second");
  });

  it("finds a server that ignores PORT, and not its debugger", async () => {
    const { path } = await makeApp({ serve: { web: "node --inspect=0 app.js 0 localhost" } });
    const [{ url }] = (await wtaskJson(path, "serve")).servers;
    assert.equal(await page(url), "first");
    const { stdout } = await wtask(path, "logs");
    assert.ok(stdout.includes(`web | Local: http://localhost:${new URL(url).port}/`), stdout);
  });

  it("fails with the last output, and leaves no half of the app running", async () => {
    const { main } = await makeApp({ serve: { web: "node app.js", api: "node absent.js" } });
    const error = await errorOf(main, "serve", "one");
    assert.equal(error.code, "server_failed");
    assert.match(error.message, /"api" ended with exit code 1[^]*Cannot find module/);
    assert.deepEqual(
      (await serversOf(main)).map(({ state }) => state),
      ["stopped", "failed"],
    );
    assert.equal((await errorOf(main, "serve", "one", "--server", "x")).code, "server_not_found");
  });

  it("does not take another worktree's answer on a fixed port for its own", async () => {
    const { main } = await makeApp(WEB);
    const [{ url }] = (await wtaskJson(main, "serve", "one")).servers;
    write(main, { ".git/wtask/config.json": JSON.stringify({ env: { PORT: new URL(url).port } }) });
    await wtaskJson(main, "create", "two");
    assert.match((await errorOf(main, "serve", "two")).message, /EADDRINUSE/);
  });

  itOnUnix("ends a server that stays silent, or whose start is cancelled", async () => {
    const { main, path } = await makeApp({ serve: { web: "echo thinking; sleep 100" } });
    assert.match((await errorOf(path, "serve", "--timeout", "1")).message, /did not answer/);
    assert.equal((await serversOf(main))[0].state, "stopped");
    const { child, finished } = startWtask(path, ["serve"]);
    await eventually(async () => (await serversOf(main))[0].state === "starting");
    child.kill("SIGINT");
    await finished;
    assert.equal((await serversOf(main))[0].state, "stopped");
  });

  it("bounds the log, follows it, and shows a later crash", async () => {
    const { main, path } = await makeApp(WEB);
    const [{ url }] = (await wtaskJson(path, "serve")).servers;
    const { child, finished } = startWtask(path, ["logs", "--follow"]);
    let followed = "";
    child.stdout.on("data", (text) => (followed += text));
    await eventually(() => followed.includes("Local:"));
    await page(`${url}/flood`);
    await eventually(() => followed.includes("web | asked for /flood"));
    child.kill();
    await finished;
    assert.equal(followed.split("web | 2999 ").length, 2);
    const folder = join(main, ".git", "worktrees", "one", "wtask-logs");
    const sizes = readdirSync(folder).map((file) => statSync(join(folder, file)).size);
    assert.ok(sizes.reduce((a, b) => a + b) < 1_200_000);

    await assert.rejects(page(`${url}/crash`));
    await eventually(async () => (await serversOf(main))[0].state === "failed");
    const { logs } = await wtaskJson(path, "logs", "-n", "1");
    assert.deepEqual(logs, [{ name: "web", output: "asked for /flood\n" }]);
  });

  it("starts nothing that is unapproved, or in an untrusted pull request", async () => {
    const main = makeRepository({ ...APP_FILES, ".wtask.json": JSON.stringify(WEB) });
    await wtaskJson(main, "create", "one");
    assert.equal((await errorOf(main, "serve", "one")).code, "approval_needed");
    await wtaskJson(main, "approve", "--yes");
    editLedger(
      main,
      ({ worktrees }) => (worktrees[0].pull_request = { number: 1, trusted: false }),
    );
    assert.equal((await errorOf(main, "serve", "one")).code, "untrusted_code");
    assert.equal((await errorOf(main, "keep-server", "one", "web")).code, "untrusted_code");
    assert.deepEqual((await wtaskJson(main, "logs", "one")).logs, []);
  });

  it("serves a lead and a teammate, and outlives their connection", async () => {
    const { main } = await makeApp(WEB);
    const lead = await connect(main);
    const [{ url }] = (await lead.call("worktree_serve", { name: "one" })).servers;
    const pid = Number(await page(`${url}/pid`));
    assert.match((await lead.call("worktree_logs", { name: "one" })).logs[0].output, /Local:/);
    assert.deepEqual((await lead.call("worktree_stop", { name: "one" })).stopped, ["web"]);
    assert.ok(!isAlive(pid));

    const { id } = await lead.call("task_create", { subject: "Two" });
    await lead.call("worktree_create", { task_id: id });
    const teammate = await connect(main, "ann");
    await teammate.call("task_claim", { task_id: id });
    const { servers } = await teammate.call("serve");
    await closeClients();
    assert.equal(await page(servers[0].url), "first");
  });
});
