import assert from "node:assert/strict";
import { commit, read } from "../../support/sandbox";
import { makeInstalling, stayOffline, suite } from "./support";

suite("npm")("an install that is joined to other commands", () => {
  stayOffline();

  it("is reused, and the others run in each worktree, in their folder", async () => {
    const setup = [
      'cd web && npm ci && echo "$WTASK_NAME" >> node_modules/one/by && cat ../needed',
    ];
    const plan = { folder: "web", setup, files: { needed: "" } };
    const { main, manager, create, taken } = await makeInstalling("npm", plan);
    await manager.spare.prepare();
    await taken("first");
    assert.equal(read(await taken("second"), "web/node_modules/one/by"), "second\n");
    commit(main, { "web/package-lock.json": "broken" });
    await assert.rejects(create("third"), {
      code: "setup_failed",
      message: /cd web && npm ci && /,
    });
  });
});
