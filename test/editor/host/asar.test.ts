import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import { WorktreeManager } from "../../../src/core/manager";
import { write } from "../../support/sandbox";

/** An archive of one empty file: four lengths, then the listing. */
function archive() {
  const listing = JSON.stringify({ files: { "a.js": { size: 0, offset: "0" } } });
  const padded = Math.ceil(listing.length / 4) * 4;
  const bytes = Buffer.alloc(16 + padded);
  [4, padded + 8, padded + 4, listing.length].forEach((it, at) => bytes.writeUInt32LE(it, at * 4));
  bytes.write(listing, 16);
  return bytes;
}

// Only desktop VS Code runs on Electron, whose fs takes such a file for a folder.
describe("a worktree with an .asar file", () => {
  const extension = vscode.extensions.getExtension("worktree-tasks.worktree-tasks");
  const main = vscode.workspace.workspaceFolders[0].uri.fsPath;
  let manager: WorktreeManager;

  before(async () => {
    await extension.activate();
    // This file is bundled as the extension is, so its core gets the same fs.
    manager = await WorktreeManager.open(main);
  });

  const asNode = (...args: string[]) =>
    promisify(execFile)(process.execPath, args, {
      cwd: main,
      env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
    });

  async function trashArchive(name: string) {
    const { path } = await manager.worktrees.create({ name });
    const folder = join(path, "node_modules", "electron");
    write(folder, { app: archive() });
    renameSync(join(folder, "app"), join(folder, "app.asar"));
    // In a process of its own, since Electron keeps an archive open once it has looked at it.
    const look = "String(fs.statSync(process.argv[1]).isDirectory())";
    const { stdout } = await asNode("-p", look, join(folder, "app.asar"));
    assert.equal(stdout.trim(), String(Boolean(process.versions.electron)));
    await manager.removal.remove(name);
    return (await manager.removal.trash())[0].path;
  }

  it("is compacted and deleted in the extension host, whose own fs stays as it is", async () => {
    const entry = await trashArchive("by-editor");
    assert.equal((await manager.removal.compactTrash())[0].problem, null);
    await manager.removal.emptyTrash();
    assert.ok(!existsSync(entry));
    assert.ok(!("noAsar" in process && process.noAsar));
  });

  it("is deleted by the command, run on the editor's own program", async () => {
    const entry = await trashArchive("by-command");
    await asNode(join(extension.extensionPath, "dist", "cli.js"), "trash", "empty", "--yes");
    assert.ok(!existsSync(entry));
  });
});
