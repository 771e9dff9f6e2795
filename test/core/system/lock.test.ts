import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { holderOf, livenessOf, thisProcess } from "../../../src/core/system/holder";
import { free, readLock, withLock } from "../../../src/core/system/lock";
import { read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";

describe("the lock", () => {
  let script: string;
  let lock: string;
  before(() => {
    script = join(temporaryFolder(), "holder.js");
    const entryPoints = [join(__dirname, "lock-holder.ts")];
    buildSync({ entryPoints, outfile: script, bundle: true, platform: "node", logLevel: "error" });
  });
  beforeEach(() => {
    lock = join(temporaryFolder(), "lock");
    writeFileSync(`${lock}.count`, "0");
  });

  const start = (...args: string[]) =>
    spawn(process.execPath, [script, lock, ...args], { stdio: ["ignore", "pipe", "inherit"] });

  it("loses no update among 12 processes while holders are killed", async () => {
    const first = start("hold");
    await once(first.stdout, "data");
    const counters = Array.from({ length: 12 }, () => once(start("count", "20"), "exit"));
    const victims = [first, ...Array.from({ length: 6 }, () => start("hold"))];
    const deaths = victims.map((victim) => once(victim, "exit"));
    for (const victim of victims) victim.stdout.once("data", () => victim.kill("SIGKILL"));
    first.kill("SIGKILL");

    for (const [code] of await Promise.all(counters)) assert.equal(code, 0);
    await Promise.all(deaths);
    assert.equal(await withLock(lock, () => read(`${lock}.count`)), "240");
    assert.ok(!existsSync(lock));
  });

  it("waits for a live holder, and takes over once it has died", async () => {
    const child = start("hold");
    await once(child.stdout, "data");
    const holder = holderOf(child.pid);
    assert.equal(readLock(lock).liveness, "live");
    const waiting = withLock(lock, () => livenessOf(holder));
    setTimeout(() => child.kill("SIGKILL"), 200);
    assert.equal(await waiting, "dead");
  });

  it("takes turns within one process, and is freed when the work throws", async () => {
    const order: string[] = [];
    const turn = (name: string) =>
      withLock(lock, async () => {
        order.push(`${name} in`);
        await new Promise(setImmediate);
        order.push(`${name} out`);
        throw new Error(name);
      });
    await Promise.allSettled([turn("a"), turn("b")]);
    assert.deepEqual(order, ["a in", "a out", "b in", "b out"]);
    assert.equal(readLock(lock), null);
  });

  for (const [title, claim] of [
    [
      "a pid that another process has now",
      () => JSON.stringify({ ...thisProcess(), started: "1" }),
    ],
    ["a claim torn by a power cut", () => ""],
  ] as const) {
    it(`takes over ${title}`, async () => {
      write(lock, { old: claim() });
      assert.notEqual(await withLock(lock, () => readLock(lock).name), "old");
    });
  }

  it("never takes over from a holder that it cannot check", async () => {
    assert.equal(livenessOf({ ...thisProcess(), namespace: "a container" }), "unknown");
    write(lock, {
      far: JSON.stringify({ ...thisProcess(), host: "far-away", machine: "far", started: "1" }),
    });
    await rejectsWith(withLock(lock, assert.fail), "locked", /far-away/);
    assert.equal(readLock(lock).name, "far");
  });

  it("gives the work's result even if it cannot be freed, and is freed later", async () => {
    const claim = await withLock(lock, () => {
      // A folder in the place of the claim cannot be deleted as a file.
      const path = join(lock, readLock(lock).name);
      rmSync(path);
      mkdirSync(path);
      return path;
    });
    rmSync(claim, { recursive: true });
    writeFileSync(claim, JSON.stringify(thisProcess()));
    assert.equal(await withLock(lock, () => "again"), "again");
  });

  it("is not freed by a slow process that saw an earlier holder", async () => {
    await withLock(lock, () => {
      free(lock, "earlier");
      assert.equal(readLock(lock).holder.pid, process.pid);
    });
  });
});
