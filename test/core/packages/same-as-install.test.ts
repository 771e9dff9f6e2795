import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { runTool } from "../../support/packages";
import { read } from "../../support/sandbox";
import { assertAsFresh, INSTALLS, makeInstalling, stayOffline, suite, type Tool } from "./support";

for (const tool of Object.keys(INSTALLS) as Tool[]) {
  suite(tool)(`packages that ${tool} installed for another worktree`, () => {
    stayOffline();

    it("equal a fresh install file by file, and the trash knows them from an edit", async () => {
      const setup = [`cd "my web" && ${INSTALLS[tool]}`];
      const { manager, configure, installed, taken } = await makeInstalling(tool, {
        folder: "my web",
        setup,
      });
      await installed("first");
      await manager.runDueChores();
      assert.deepEqual(
        manager.spare.status().packages.map(({ state }) => state),
        ["ready"],
      );
      // One gets the waiting copy, and the others make their own.
      const [path, , edited] = await Promise.all(["first-2", "clean", "edited"].map(taken));
      await manager.removal.remove("first", { discard: true });
      const root = join(path, "my web");
      if (tool === "uv") assert.match(runTool(root, join(root, ".venv/bin/tool")), /Hello/);
      else assert.equal(runTool(root, "node_modules/.bin/member"), `${root}/libs/member\n`);
      assertAsFresh(path, tool, "my web");

      const packages = tool === "uv" ? ".venv" : "node_modules";
      const [name] = fs
        .readdirSync(join(edited, "my web", packages), { recursive: true, encoding: "utf8" })
        .filter((it) => /one\/(index\.js|more\.py)$/.test(it));
      const file = fs.realpathSync(join(edited, "my web", packages, name));
      fs.rmSync(file);
      fs.writeFileSync(file, "mine");
      for (const it of ["clean", "edited"]) await manager.removal.remove(it, { discard: true });
      await manager.removal.compactTrash();
      configure({ setup: [] });
      const clean = await manager.removal.restore("clean");
      assert.ok(!fs.existsSync(join(clean.path, "my web", packages)));
      await manager.removal.restore("edited");
      assert.equal(read(file), "mine");
    });
  });
}
