import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import {
  itOnUnix,
  itOnWindows,
  read,
  rejectsWith,
  snapshot,
  temporaryFolder,
  write,
} from "../../support/sandbox";
import { projectWithTask } from "./support";

async function claimed(files = {}) {
  const project = await projectWithTask(files);
  await project.manager.agents.claimNext("one", 1);
  return { ...project, agents: project.manager.agents };
}

describe("a teammate's files", () => {
  itOnWindows("take no name that Windows reserves", async () => {
    const { agents } = await claimed();
    for (const name of ["nul", "src/con.txt", "notes.", "README.md:stream"]) {
      await rejectsWith(agents.writeClaimedFile("one", name, "mine"), "bad_path");
    }
  });

  itOnUnix("cannot leave the worktree, by a path or by a link", async () => {
    const { agents, path } = await claimed();
    const outside = temporaryFolder();
    write(outside, { "file.txt": "theirs" });
    fs.symlinkSync(outside, join(path, "folder"));
    fs.symlinkSync(join(outside, "file.txt"), join(path, "link"));
    fs.symlinkSync(join(outside, "new.txt"), join(path, "dangling"));
    fs.symlinkSync(join(outside, "new"), join(path, "nowhere"));
    const before = snapshot(outside);
    const paths = ["../fix-2/a", join(outside, "file.txt"), "folder/file.txt", "folder/new/a"];
    for (const name of [...paths, "link", "dangling", "nowhere/a", ".git", "a/../.git", "."]) {
      await assert.rejects(agents.writeClaimedFile("one", name, "mine"), name);
      await assert.rejects(agents.readClaimedFile("one", name), name);
    }
    await rejectsWith(agents.globClaimedFiles("one", "../*"), "outside_worktree");
    assert.deepEqual(await agents.globClaimedFiles("one", "folder/*"), []);
    assert.deepEqual(snapshot(outside), before);
  });

  itOnUnix("keep their mode, and are not written through a hard link", async () => {
    const { agents, path } = await claimed();
    const store = temporaryFolder();
    write(store, { tool: "old" });
    fs.chmodSync(join(store, "tool"), 0o775);
    fs.linkSync(join(store, "tool"), join(path, "tool"));
    await agents.writeClaimedFile("one", "tool", "new");
    assert.deepEqual([read(store, "tool"), read(path, "tool")], ["old", "new"]);
    assert.equal(fs.statSync(join(path, "tool")).mode & 0o777, 0o775);
  });

  it("are edited in one place, with every other byte kept", async () => {
    const { agents, path } = await claimed();
    const file = (middle) => Buffer.from(`\xef\xbb\xbfcaf\xe9\r\n${middle}\r\nx x\r\n`, "latin1");
    write(path, { "a.txt": file("one\r\ntwo") });
    const edit = (oldText, newText) => agents.editClaimedFile("one", "a.txt", { oldText, newText });
    await edit("one\ntwo", "$&\n2");
    await rejectsWith(edit("x", "y"), "text_ambiguous");
    await rejectsWith(edit("absent", "y"), "text_not_found");
    assert.deepEqual(fs.readFileSync(join(path, "a.txt")), file("$&\r\n2"));
  });

  it("are found by pattern: new ones too, but not deleted or ignored ones", async () => {
    const { agents, path } = await claimed({ "src/a.ts": "", "src/gone.ts": "" });
    await agents.writeClaimedFile("one", "src/deep/登录.ts", "");
    write(path, { "node_modules/x/index.ts": "" });
    fs.rmSync(join(path, "src/gone.ts"));
    assert.deepEqual(await agents.globClaimedFiles("one", "**/*.ts"), [
      "src/a.ts",
      "src/deep/登录.ts",
    ]);
  });
});
