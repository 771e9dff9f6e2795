import assert from "node:assert/strict";
import { commit, read } from "../../support/sandbox";
import { makeInstalling, stayOffline, suite, withInstallScript } from "./support";

suite("npm")("an install script", () => {
  stayOffline();
  const second = async (plan: Parameters<typeof makeInstalling>[1]) => {
    const project = await makeInstalling("npm", {
      ...plan,
      files: { schema: "old", ...plan?.files },
    });
    await project.installed("first");
    commit(project.main, { schema: "new" });
    return project;
  };
  // Nothing in its text says that it leaves its package.
  const reading = `fs = require("fs"); up = require("path").dirname; text = fs.readFileSync(up(up(__dirname)) + "/schema");`;

  it("of a dependency that generates from the project runs for each worktree", async () => {
    const program = `${reading} fs.mkdirSync("../.client"); fs.writeFileSync("../.client/made", text);`;
    const { taken } = await second({ packed: { client: withInstallScript("client", program) } });
    assert.equal(read(await taken("second"), "node_modules/.client/made"), "new");
  });

  it("that writes what it read into a package means a real install", async () => {
    const program = `${reading} fs.writeFileSync("made", text);`;
    const { installed } = await second({
      packed: { client: withInstallScript("client", program) },
    });
    assert.equal(read(await installed("second"), "node_modules/client/made"), "new");
  });

  it("of the project that changes a package means a real install", async () => {
    const scripts = { postinstall: "cat schema >> node_modules/one/lib/name.js" };
    const { installed } = await second({ scripts });
    assert.match(read(await installed("second"), "node_modules/one/lib/name.js"), /;\nnew$/);
  });

  it("that reads a variable is reused only for the same value", async () => {
    const program = `require("fs").writeFileSync("made", process.env.FLAVOUR ?? "plain");`;
    const { installed } = await second({
      packed: { client: withInstallScript("client", program) },
    });
    process.env.FLAVOUR = "mint";
    const path = await installed("second").finally(() => delete process.env.FLAVOUR);
    assert.equal(read(path, "node_modules/client/made"), "mint");
  });

  it("that fails in a later worktree fails its setup", async () => {
    const { create } = await second({ scripts: { prepare: "grep -q old schema" } });
    await assert.rejects(create("second"), { code: "setup_failed", message: /"npm ci" failed/ });
  });
});
