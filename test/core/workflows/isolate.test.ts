import assert from "node:assert/strict";
import { makeProject } from "../../support/manager";
import { git } from "../../support/sandbox";
import { configure, node } from "../agents/support";

async function isolateAfterBuild(script: string) {
  const { manager, main } = await makeProject({
    ".gitignore": "dist/\n*.log\n",
    "build.cjs": `const fs = require("fs");
      fs.mkdirSync("dist/lib", { recursive: true });
      for (const file of ["dist/lib/app.js", "build.log"]) fs.writeFileSync(file, "built");`,
  });
  configure(main, { setup: [`"${process.execPath}" build.cjs`] });
  const { outcome, kept } = await manager.workflows.isolate({ command: node(script) });
  assert.deepEqual(outcome, { exitCode: 0, timedOut: false });
  return { main, kept };
}

describe("an isolated run whose setup leaves build output", () => {
  it("leaves nothing if the command only reads", async () => {
    const { main, kept } = await isolateAfterBuild("fs.readFileSync('dist/lib/app.js')");
    assert.equal(kept, null);
    assert.equal(git(main, "for-each-ref", "--format=%(refname)"), "refs/heads/main");
  });

  for (const file of ["dist/lib/app.js", "dist/lib/new.js", "build.log", "other.log"]) {
    it(`is kept if the command writes ${file}`, async () => {
      const { kept } = await isolateAfterBuild(`fs.writeFileSync('${file}', 'fresh')`);
      assert.equal(kept.worktree.status, "kept");
    });
  }
});
