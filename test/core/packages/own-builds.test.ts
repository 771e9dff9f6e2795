import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit } from "../../support/sandbox";
import { assertAsFresh, makeInstalling, stayOffline, suite } from "./support";

suite("uv")("the project's own Python package", () => {
  stayOffline();

  it("is built again only when what the build reads has changed", async () => {
    const { main, manager, installed } = await makeInstalling("uv");
    const setUp = async (name: string) => {
      const { path } = await manager.worktrees.create({ name });
      let output = "";
      await manager.setup.run(name, { onOutput: (text) => (output += text) });
      return { path, output };
    };
    await installed("first");
    commit(main, { "src/app/__init__.py": "def main():\n    print(__file__)\n" });
    const same = await setUp("same");
    assert.equal(same.output, "Reused the packages of an identical install.\n");
    const ran = spawnSync("uv", ["run", "--frozen", "app"], { cwd: same.path, encoding: "utf8" });
    assert.deepEqual([ran.stdout, ran.stderr], [`${same.path}/src/app/__init__.py\n`, ""]);

    commit(main, { "README.md": "Another description" });
    const other = await setUp("other");
    assert.match(other.output, /^Reused[^]*Built app/);
    assertAsFresh(other.path, "uv");

    fs.rmSync(join(main, "src/app/__init__.py"));
    commit(main, { "README.md": "", "src/app/more.py": "" });
    await assert.rejects(setUp("broken"), { code: "setup_failed" });
  });
});
