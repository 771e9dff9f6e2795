import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { read, write } from "../../support/sandbox";
import { itOffline, makeBehind } from "./following";

describe("packages after a restore", () => {
  async function restoredWith(setup?: string[], before?: (path: string) => void) {
    const scenario = await makeBehind(setup);
    before?.(scenario.path);
    const { removal } = scenario.manager;
    await removal.remove("fix", { discard: true });
    await removal.compactTrash();
    return { ...scenario, restored: await removal.restore("fix") };
  }

  itOffline("are installed again if the trash did not keep them", async () => {
    const { restored, has } = await restoredWith(["npm ci"]);
    assert.deepEqual([restored.installed, restored.setup.state, has("one")], [true, "done", true]);
  });

  itOffline("come back without the other setup commands", async () => {
    const { restored, has, path } = await restoredWith();
    assert.deepEqual([restored.packages, has("one"), read(path, "db.log")], ["current", true, "x"]);
  });

  itOffline("are installed in a folder that had to be checked out anew", async () => {
    const { restored, has } = await restoredWith(["npm ci"], (path) =>
      rmSync(path, { recursive: true }),
    );
    assert.deepEqual([restored.installed, has("one")], [true, true]);
  });

  itOffline("are not installed over an edit", async () => {
    const edit = "node_modules/one/index.js";
    const { restored, path } = await restoredWith(["npm ci"], (top) =>
      write(top, { [edit]: "patched" }),
    );
    assert.deepEqual([restored.packages, read(path, edit)], ["outdated", "patched"]);
  });
});
