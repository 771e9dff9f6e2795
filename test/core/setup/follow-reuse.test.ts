import assert from "node:assert/strict";
import { join } from "node:path";
import { git, read, temporaryFolder } from "../../support/sandbox";
import { node } from "../integration/scenario";
import { itOffline, makeBehind } from "./following";

describe("kept packages", () => {
  /** Verifies three worktrees in a queue, and returns what each run saw of the package `two`. */
  async function seenInQueue(afterwards: string) {
    const { manager, integration, committed, configure, leftovers } = await makeBehind(["npm ci"]);
    const [log, file] = [join(temporaryFolder(), "seen"), "'node_modules/two/index.js'"];
    const look = `fs.statSync(${file}).ino + ' ' + fs.readFileSync(${file}).length + ','`;
    const verify = [node(`fs.appendFileSync(process.env.SEEN, ${look}); ${afterwards}`)];
    configure({ setup: ["npm ci"], spare: "always", env: { SEEN: log }, verify });
    await manager.workflows.createReady({ name: "first" });
    const names = ["a", "b", "c"];
    for (const name of names) await committed(name, { [name]: "" });
    let output = "";
    const { error } = await integration.integrate(names, {}, { onOutput: (it) => (output += it) });
    assert.deepEqual([error, leftovers()], [null, []]);
    assert.equal(output.match(/Reused the packages/g)?.length, 3);
    return read(log).split(",", 3);
  }

  itOffline("are one copy for a whole queue of integrations", async () => {
    assert.equal(new Set(await seenInQueue("")).size, 1);
  });

  itOffline("do not carry one verification's edit into the next", async () => {
    const seen = await seenInQueue("fs.appendFileSync('node_modules/two/index.js', '// edit')");
    assert.equal(new Set(seen.map((it) => it.split(" ")[1])).size, 1);
  });

  itOffline(
    "do not carry a file that one verification added or deleted into the next",
    async () => {
      // Each throws if it has been done before.
      await seenInQueue("fs.rmSync('node_modules/one/cli.js')");
      await seenInQueue("fs.linkSync('package.json', 'node_modules/one/lib/added')");
    },
  );

  itOffline("stand in for the install after an update", async () => {
    const { manager, integration, has, path } = await makeBehind(["npm ci"], "always");
    await manager.workflows.createReady({ name: "ahead" });
    let output = "";
    await integration.updateFromTarget("fix", {}, { onOutput: (it) => (output += it) });
    assert.match(output, /Reused the packages/);
    assert.deepEqual([has("two"), git(path, "status", "--short")], [true, ""]);
  });
});
