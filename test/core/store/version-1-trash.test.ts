import assert from "node:assert/strict";
import { chmodSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { slashed } from "../../../src/core/system/paths";
import { openManager } from "../../support/manager";
import { git, read, temporaryFolder, write } from "../../support/sandbox";
import { filesOf } from "../whole/picture";

// version-1/trash.json holds each file of two trash entries, their ledger, and a bundle of main and
// the pins. It is what users have on disk. Never change it to make a test pass.

type StoredFile = { mode: string; text?: string; base64?: string };

async function openVersion1() {
  const parent = temporaryFolder();
  const main = join(parent, "app");
  mkdirSync(main);
  git(main, "init");
  const native = (_: string, value: unknown) => {
    if (typeof value !== "string") return value;
    if (value.startsWith("/projects/")) return join(parent, value.slice("/projects/".length));
    return value.replace("/projects", () => slashed(parent));
  };
  const files: Record<string, StoredFile> = JSON.parse(read(__dirname, "version-1", "trash.json"));
  for (const [name, { mode, text, base64 }] of Object.entries(files)) {
    const content = name.endsWith(".json")
      ? JSON.stringify(JSON.parse(text, native))
      : (text?.replace("/projects", () => slashed(parent)) ?? Buffer.from(base64, "base64"));
    write(parent, { [name]: content });
    chmodSync(join(parent, name), mode);
  }
  git(main, "fetch", "--update-head-ok", join(parent, "history.bundle"), "refs/*:refs/*");
  git(main, "reset", "--hard");
  return { main, ...(await openManager(main)) };
}

describe("trash stored by version 1", () => {
  it("is listed", async () => {
    const { manager } = await openVersion1();
    assert.deepEqual(
      (await manager.removal.trash()).map((it) => [it.name, it.state, it.branch, it.task_id]),
      [
        ["whole", "whole", "wt/whole", 2],
        ["compacted", "compacted", "wt/compacted", 1],
      ],
    );
    const { problems, fixed } = await manager.upkeep.doctor({ fix: true });
    assert.deepEqual([problems, fixed.map(({ code }) => code)], [[], ["pins_exposed"]]);
  });

  for (const name of ["whole", "compacted"]) {
    it(`is restored with its files, index, reflog, branch and task: ${name}`, async () => {
      const { main, manager, warnings } = await openVersion1();
      const { path, shed, branch, task_id } = await manager.removal.restore(name);
      assert.deepEqual(filesOf(path), {
        ".env": "SECRET=1\n",
        ".gitignore": ".env\nnode_modules/\n",
        "README.md": "# App\n",
        "notes.txt": "notes\n",
        [join("src", "done.txt")]: `done in ${name}\n`,
        "staged.txt": "changed again\n",
      });
      if (name === "whole") assert.equal(read(path, "node_modules", "a.js"), "// installed\n");
      assert.deepEqual(shed, name === "whole" ? [] : ["node_modules/"]);
      if (process.platform !== "win32") assert.equal(statSync(join(path, ".env")).mode, 0o100600);

      assert.equal(git(path, "status", "--short"), "AM staged.txt\n?? notes.txt");
      assert.equal(git(path, "show", ":staged.txt"), `staged in ${name}`);
      assert.equal(git(path, "show", "HEAD@{1}:src/done.txt"), "draft");
      assert.equal(git(main, "log", "--format=%s", branch), "Done\nStart");
      assert.equal(manager.tasks.get(task_id).status, "pending");
      assert.deepEqual([(await manager.upkeep.doctor({ fix: true })).problems, warnings], [[], []]);
    });
  }
});
