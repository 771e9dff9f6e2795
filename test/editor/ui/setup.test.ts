import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cloneRepository, commit, git, makeRepository, read, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";
import { openEditor } from "../support/open-editor";

/** Waits for the test to write `go`, so that the window is seen not to wait for setup. */
const WAIT = `console.log("Installing slowly"); 
  const { existsSync } = require("fs");
  setInterval(() => (existsSync("go") || !existsSync("wait.js")) && process.exit(), 50)`;

/** A clone of a project with one package, which installs without a network, and an `.env`. */
function cloneWithNoConfiguration() {
  const scripts = { build: "node build.js", postinstall: "node wait.js" };
  const origin = makeRepository({
    ".gitignore": ".env\nnode_modules/\ngo\n",
    ".npmrc": "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n",
    "package.json": JSON.stringify({
      name: "app",
      scripts,
      dependencies: { greeting: "file:greeting" },
    }),
    "greeting/package.json": JSON.stringify({ name: "greeting", version: "1.0.0" }),
    "greeting/index.js": 'module.exports = "Hello";',
    ".vscode/tasks.json": JSON.stringify({
      version: "2.0.0",
      tasks: [
        {
          label: "name",
          type: "process",
          command: process.execPath,
          args: ["-p", "'Task in ' + process.env.WTASK_NAME"],
          group: { kind: "build", isDefault: true },
          problemMatcher: [],
        },
      ],
    }),
    "wait.js": WAIT,
    "build.js": 'console.log(require("greeting"), require("fs").readFileSync(".env", "utf8"));',
    "serve.js": `require("http").createServer((_, reply) => reply.end(process.env.WTASK_NAME))
      .listen(process.env.WTASK_PORT, "127.0.0.1", () => console.log("Serving on " + process.env.WTASK_PORT));`,
  });
  execFileSync("npm install --package-lock-only --ignore-scripts", {
    cwd: origin,
    shell: true,
    stdio: "ignore",
  });
  commit(origin, {});
  const main = cloneRepository(origin);
  write(main, { ".env": "KEY=secret" });
  return main;
}

describe("a new worktree", () => {
  it("is ready to run after one Enter and one answer, on ports of its own", async () => {
    const main = cloneWithNoConfiguration();
    const window = await openEditor(main);
    await window.runCommand("Enter Worktree");
    await window.quickPick.waitFor("Type what you want to do");
    await window.quickPick.type("Fix login");
    await window.quickPick.accept("New task from main");
    await window.quickPick.waitFor("Copy .env and run npm ci in new worktrees?");
    await window.screenshot("setup-question");
    const opened = await window.newWindowAfter(() => window.quickPick.accept("Always"));

    await opened.notifications.waitFor("Setting up fix-login: npm ci");
    await opened.waitForTerminal("Installing slowly");
    await opened.screenshot("setup-running");
    write(opened.path, { go: "" });
    await opened.waitForTerminal("Setup is done.");
    await opened.runCommand("Tasks: Run Build Task");
    await opened.waitForTerminal("Task in fix-login");
    await opened.runCommand("Terminal: Create New Terminal");
    await opened.waitForTerminal(/^(?![^]*Task in)[^]*\S/);
    await opened.typeInTerminal("npm run build && node serve.js");
    const screen = await opened.waitForTerminal(/Hello KEY=secret[^]*Serving on \d+/);

    await wtaskJson(main, "create", "second", "--no-setup");
    const second = await wtaskJson(main, "env", "second");
    assert.equal(read(second.WTASK_PATH, ".env"), "KEY=secret");
    const server = spawn(process.execPath, ["serve.js"], { cwd: second.WTASK_PATH, env: second });
    try {
      await once(server.stdout, "data");
      const ports = [/Serving on (\d+)/.exec(screen)[1], second.WTASK_PORT];
      const answers = ports.map(async (port) => (await fetch(`http://127.0.0.1:${port}`)).text());
      assert.deepEqual(await Promise.all(answers), ["fix-login", "second"]);
    } finally {
      server.kill();
    }
  });

  it("of a pull request is set up only once trusted and approved, and setup can be cancelled", async () => {
    const origin = makeRepository({
      "wait.js": WAIT,
      "web/a": "",
      ".wtask.json": '{"include": [".env"], "setup": ["node wait.js"]}',
    });
    git(origin, "update-ref", "refs/pull/7/head", "HEAD");
    const main = cloneRepository(origin);
    write(main, { ".env": "KEY=secret" });
    const window = await openEditor(main);
    await window.runCommand("Worktree Tasks: New Worktree");
    await window.quickPick.waitForItem("Pull Request…");
    await window.screenshot("setup-start-points");
    await window.quickPick.type("#7");
    const opened = await window.newWindowAfter(() => window.quickPick.accept("as Typed"));

    await opened.notifications.click("Pull request 7 gets no ignored files", "Run Setup…");
    await opened.dialog.waitFor("Trust pull request 7?");
    assert.ok(!existsSync(join(opened.path, ".env")));
    await opened.dialog.click("Trust and Set Up");
    await opened.dialog.waitFor("node wait.js");
    await opened.screenshot("setup-approval");
    await opened.dialog.click("Approve");
    await opened.waitForTerminal("Installing slowly");
    assert.equal(read(opened.path, ".env"), "KEY=secret");
    await opened.notifications.click("Setting up pr-7", "Cancel");
    await (await opened.openViews()).worktrees.waitForRow(/pr-7.*setup stopped/);

    write(opened.path, { go: "" });
    await opened.runCommand("Run Setup Again");
    await opened.waitForTerminal("Setup is done.");
  });

  it("can continue on a leftover branch, with only some folders", async () => {
    const main = makeRepository({ "web/a": "", "api/a": "" });
    git(main, "switch", "-c", "wt/old");
    commit(main, { "web/earlier": "work" });
    git(main, "switch", "main");
    const window = await openEditor(main);
    await window.runCommand("Worktree Tasks: New Worktree");
    await window.quickPick.choose("Only Some Folders…");
    await window.quickPick.waitFor("with Only Some Folders");
    await window.quickPick.choose("From main");
    await window.quickPick.choose("web");
    await window.quickPick.clickButton("OK");
    await window.quickPick.waitFor("Name the worktree");
    await window.quickPick.type("old");
    await window.quickPick.accept();
    await window.dialog.waitFor('"wt/old" is left from earlier work');
    const { path } = await window.newWindowAfter(() => window.dialog.click("Continue on It"));
    assert.deepEqual([read(path, "web/earlier"), existsSync(join(path, "api"))], ["work", false]);
  });
});
