import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { useTranslator } from "../../../src/core/shared/text";
import { thisProcess } from "../../../src/core/system/holder";
import { leaseFolder, liveLeases, takeLease } from "../../../src/core/store/leases";
import { Store } from "../../../src/core/store/store";
import { temporaryFolder, write } from "../../support/sandbox";

describe("a lease", () => {
  const use = { path: "/worktree", kind: "command", label: "npm test" } as const;
  let store: Store;
  beforeEach(() => void (store = new Store(temporaryFolder(), assert.fail)));

  it("lasts until it is released", () => {
    const held = takeLease(store, use);
    assert.deepEqual(liveLeases(store), [held.lease]);
    held.release();
    assert.deepEqual(liveLeases(store), []);
  });

  it("shows our own label in the reader's language, and a user's command as it is", () => {
    takeLease(store, { ...use, kind: "setup", label: "setup" });
    takeLease(store, use);
    const english = useTranslator((template) => `«${template}»`);
    try {
      const labels = liveLeases(store).map(({ label }) => label);
      assert.deepEqual(labels.sort(), ["npm test", "«setup»"]);
    } finally {
      useTranslator(english);
    }
  });

  it("outlives its holder for as long as the command does, and is then cleared away", async () => {
    const child = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
    const held = takeLease(store, use);
    held.lease.holder = { ...thisProcess(), started: "1" };
    held.setChild(child.pid);
    assert.equal(liveLeases(store).length, 1);
    child.stdin.end();
    await once(child, "exit");
    assert.deepEqual(liveLeases(store), []);
    const { lease } = takeLease(store, use);
    assert.deepEqual(readdirSync(leaseFolder(store)), [`${lease.id}.json`]);
  });

  it("counts as live if it is another machine's, and not if it is torn", () => {
    const holder = { ...thisProcess(), host: "far-away", machine: "far", started: "1" };
    const far = { ...use, id: "far", holder, since: 1 };
    write(leaseFolder(store), { "far.json": JSON.stringify(far), "torn.json": "{" });
    assert.deepEqual(liveLeases(store), [far]);
  });
});
