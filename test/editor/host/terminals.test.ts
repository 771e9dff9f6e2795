// The desktop differs from code-server here: its binary is Electron, and on Windows a windowed program.
import assert from "node:assert/strict";
import { existsSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import * as vscode from "vscode";
import { WorktreeManager } from "../../../src/core/manager";
import { launcherFolder } from "../../../src/core/system/launcher";
import { runProcess } from "../../../src/core/system/process";
import { openWtaskTerminal } from "../../../src/editor/agents/terminals";
import type { WorktreeTasksApi } from "../../../src/editor/api";
import { configure } from "../../core/agents/support";
import { eventually, read, temporaryFolder, write } from "../../support/sandbox";

const PLATFORM = { win32: "windows", darwin: "osx" }[process.platform] ?? "linux";

/** Answers with its arguments, its variables and the line that is typed. */
const PROBE = `
  const fs = require("fs");
  const { argv, env, stdin, stdout } = process;
  const answer = (typed) => {
    const terminal = [stdin.isTTY, stdout.isTTY];
    fs.writeFileSync("draft", JSON.stringify({ args: argv.slice(3), env, typed, terminal }));
    fs.renameSync("draft", argv[2]);
    process.exit();
  };
  if (argv[2] !== "asked") answer();
  stdin.once("data", (line) => answer(String(line).trim()));
  fs.writeFileSync("listening", "");
`;

describe("the editor's terminals and programs", () => {
  const extension = vscode.extensions.getExtension("worktree-tasks.worktree-tasks");
  const main = vscode.workspace.workspaceFolders[0].uri.fsPath;
  let project: { manager: WorktreeManager };
  let api: WorktreeTasksApi;
  let path: string;
  const start = (...args: string[]) =>
    openWtaskTerminal(project, { name: "Probe", icon: "play", cwd: path, args });
  const appears = (file: string) => eventually(() => existsSync(join(path, file)), 30_000);
  const answerIn = async (file: string) => (await appears(file)) && JSON.parse(read(path, file));

  before(async () => {
    api = await extension.activate();
    await api.ready;
    const cliScript = join(extension.extensionPath, "dist", "cli.js");
    project = { manager: await WorktreeManager.open(main, { cliScript }) };
    ({ path } = await project.manager.worktrees.create({ name: "fix" }));
    write(path, { "probe.js": PROBE });
    await eventually(() => api.worktrees().some((it) => it.busy_with === null && it.path === path));
  });

  afterEach(() => vscode.window.terminals.forEach((terminal) => terminal.dispose()));

  it("pass a command on as text", async () => {
    const args = ["${cwd}", "${workspaceFolder}", "${env:PATH}", '%PATH% "!x!" & ^ 软件'];
    start("run", "--", path, "node", "probe.js", "text", ...args).show();
    const answer = await answerIn("text");
    assert.deepEqual(answer.args, args);
    assert.ok(!JSON.stringify(answer.env).includes("probe.js"));
  });

  it("give an agent the keyboard, and close at a key once it has ended", async () => {
    configure(main, { agents: { probe: ["node", "probe.js", "asked"] } });
    const terminal = start("agent", "start", "--agent=probe", "--pause", "--", path);
    terminal.show();
    await appears("listening");
    terminal.sendText("yes");
    const { typed, terminal: isTerminal } = await answerIn("asked");
    assert.deepEqual([typed, isTerminal], ["yes", [true, true]]);
    await eventually(async () => (await project.manager.worktrees.get("fix")).used_by.length === 0);
    assert.equal(terminal.exitStatus, undefined);
    await eventually(() => terminal.exitStatus ?? terminal.sendText("x", false));
  });

  it("open in a worktree with its variables as written, and none of the window's packages", async () => {
    configure(main, { env: { LAYOUT: "${HOME} $(id)" } });
    const settings = vscode.workspace.getConfiguration("terminal.integrated.env");
    await settings.update(PLATFORM, { NODE_PATH: "${workspaceFolder}/node_modules" }, true);
    await vscode.commands.executeCommand("worktreeTasks.openTerminal", path);
    const terminal = await eventually(() =>
      vscode.window.terminals.find((it) => it.name === "fix"),
    );
    terminal.sendText("node probe.js shell");
    const { env } = await answerIn("shell");
    assert.deepEqual([env.WTASK_NAME, env.LAYOUT], ["fix", "${HOME} $(id)"]);
    assert.ok(!env.NODE_PATH?.toLowerCase().includes(main.toLowerCase()), env.NODE_PATH);
  });

  it("open once for a double click, and close when their worktree is removed", async () => {
    const { path: cwd } = await project.manager.worktrees.create({ name: "gone" });
    await eventually(() => api.worktrees().some((it) => it.busy_with === null && it.path === cwd));
    const mark = join(temporaryFolder(), "away");
    const shellArgs = ["-c", '(cd / && touch "$0" && exec cat); :', mark];
    const busy =
      process.platform === "win32"
        ? undefined
        : vscode.window.createTerminal({ cwd, shellPath: "/bin/sh", shellArgs });
    await eventually(() => !busy || existsSync(mark), 30_000);
    const click = () => vscode.commands.executeCommand("worktreeTasks.openTerminal", cwd);
    await Promise.all([click(), click()]);
    const named = (name: string) => vscode.window.terminals.filter((it) => it.name === name);
    const [shell] = await eventually(() => named("gone").length > 0 && named("gone"));
    shell.sendText("node -e \"fs.writeFileSync('ready', '')\"");
    await eventually(() => existsSync(join(cwd, "ready")), 30_000);
    assert.equal(named("gone").length, 1);
    // Windows does not move a folder that a shell is in.
    if (process.platform === "win32") return;

    const other = vscode.window.createTerminal({ name: "other", cwd: main });
    await other.processId;
    await eventually(async () => {
      const { at_risk } = await project.manager.removal.verdict("gone");
      return at_risk.find(({ kind }) => kind === "process")?.items.length === 2;
    });
    await project.manager.removal.remove("gone", { discard: true });
    await eventually(() => shell.exitStatus);
    assert.deepEqual([other.exitStatus, busy.exitStatus], [undefined, undefined]);
    busy.dispose();
  });

  it("stay in the worktree, which names their tab, and do not hold up its removal", async () => {
    const { path: cwd } = await project.manager.worktrees.create({ name: "ended" });
    await eventually(() => api.worktrees().some((it) => it.busy_with === null && it.path === cwd));
    const mark = join(temporaryFolder(), "ran");
    const args = [
      "run",
      "--pause",
      "--",
      cwd,
      "node",
      "-e",
      "fs.writeFileSync(process.argv[1], '')",
      mark,
    ];
    const terminal = openWtaskTerminal(project, { name: "Ended", icon: "play", cwd, args });
    terminal.show();
    await eventually(() => existsSync(mark), 30_000);
    await eventually(
      async () => (await project.manager.worktrees.get("ended")).used_by.length === 0,
    );
    if (process.platform === "linux")
      assert.equal(readlinkSync(`/proc/${await terminal.processId}/cwd`), cwd);
    await project.manager.removal.remove("ended");
    // This file has its own copy of the code, so the extension knows the terminal only by its folder.
    if (process.platform !== "win32") await eventually(() => terminal.exitStatus);
  });

  it("include a wtask that works outside the editor", async () => {
    await vscode.commands.executeCommand("worktreeTasks.installCli");
    let output = "";
    await runProcess({
      command: [join(launcherFolder(), "wtask"), "--version"],
      cwd: temporaryFolder(),
      onOutput: (text) => (output += text),
    });
    assert.equal(output.trim(), extension.packageJSON.version);
  });

  it("include an MCP server whose tools name no schema dialect", async () => {
    const { program: command, args, env } = project.manager.agents.ownCommand(["mcp"]);
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ command, args, env: { ...process.env, ...env } }),
    );
    const { tools } = await client.listTools().finally(() => client.close());
    assert.ok(tools.length > 0);
    for (const { name, inputSchema } of tools) assert.ok(!("$schema" in inputSchema), name);
  });
});
