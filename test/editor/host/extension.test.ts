import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { WorktreeManager } from "../../../src/core/manager";
import type { WorktreeTasksApi } from "../../../src/editor/api";
import { commit, eventually, git, temporaryFolder, write } from "../../support/sandbox";

describe("the extension", () => {
  const extension = vscode.extensions.getExtension("worktree-tasks.worktree-tasks");
  const main = vscode.workspace.workspaceFolders[0].uri.fsPath;
  let api: WorktreeTasksApi;
  const rowOf = (name: string) => api.worktrees().find((worktree) => worktree.name === name);
  const run = (command: string, ...args: unknown[]) =>
    vscode.commands.executeCommand(`worktreeTasks.${command}`, ...args);

  before(async () => {
    api = await extension.activate();
    await api.ready;
  });

  it("registers every command that it declares", async () => {
    const registered = await vscode.commands.getCommands(true);
    const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
    assert.deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  });

  it("leaves the repository as it found it", () => {
    assert.match(api.diagnostics().statusBar, /0 worktrees$/);
    assert.equal(git(main, "status", "--short", "--ignored"), "");
    assert.ok(!existsSync(`${main}.worktrees`));
  });

  it("follows worktrees, edits and commits made outside it", async () => {
    const path = `${temporaryFolder()}/outside`;
    git(main, "worktree", "add", path);
    await eventually(() => api.diagnostics().statusBar.endsWith("1 worktree"));
    await vscode.commands.executeCommand("worktreeTasks.worktrees.focus");

    write(path, { "new.txt": "" });
    await eventually(() => rowOf("outside").changes?.files === 1);
    commit(path, {});
    await eventually(() => rowOf("outside").changes?.ahead === 1);
    await eventually(() => rowOf("outside").changes?.files === 0);
  });

  it("keeps and removes a worktree that is named by its path", async () => {
    const { path } = await (await WorktreeManager.open(main)).worktrees.create({ name: "short" });
    await eventually(() => rowOf("short")?.busy_with === null);
    await run("keep", path);
    await eventually(() => rowOf("short").status === "kept");
    await run("remove", path);
    await eventually(() => rowOf("short").status === "removed");
    assert.ok(!existsSync(path));
  });

  it("reviews another worktree's files by their paths in it, and opens the real one", async () => {
    const { path } = await (await WorktreeManager.open(main)).worktrees.create({ name: "seen" });
    write(path, { "src/new.txt": "first" });
    await run("worktrees.focus");
    await eventually(() => rowOf("seen")?.changes?.files === 1);
    await run("review", path);
    const { document } = await eventually(() =>
      vscode.window.visibleTextEditors.find((it) => it.document.uri.path === "/src/new.txt"),
    );
    assert.equal(document.getText(), "first");
    write(path, { "src/new.txt": "and later" });
    await eventually(() => document.getText() === "and later");

    // What Open File in its header does.
    await vscode.commands.executeCommand("vscode.open", document.uri, { preview: true });
    const real = vscode.Uri.file(join(path, "src", "new.txt")).toString();
    const shown = () =>
      vscode.window.tabGroups.all
        .flatMap(({ tabs }) => tabs)
        .flatMap(({ input }) =>
          input instanceof vscode.TabInputText ? [input.uri.toString()] : [],
        );
    await eventually(() => shown().join() === real);
  });
});
