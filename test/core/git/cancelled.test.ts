import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Controls } from "../../../src/core/shared/controls";
import { listWithVariables } from "../../../src/core/system/process-table";
import { openManager } from "../../support/manager";
import { cloneRepository, itOnUnix, makeRepository, rejectsWith } from "../../support/sandbox";
import { stallSsh } from "../../support/stalled-ssh";

describe("a cancelled git", () => {
  itOnUnix("takes its ssh with it", async () => {
    const main = cloneRepository(makeRepository());
    const { manager } = await openManager(main);
    await manager.worktrees.create({ name: "a" });
    const silence = stallSsh(main);
    try {
      for (const talk of [
        (controls: Controls) => manager.upkeep.fetchTargets(controls),
        (controls: Controls) => manager.integration.push("a", {}, controls),
      ]) {
        const stopper = new AbortController();
        const talking = talk({ signal: stopper.signal });
        while (!Number(readFileSync(silence, "utf8"))) await sleep(20);
        const ssh = Number(readFileSync(silence, "utf8"));
        stopper.abort();
        await rejectsWith(talking, "cancelled");
        assert.ok(!listWithVariables().some(({ pid }) => pid === ssh));
        writeFileSync(silence, "");
      }
    } finally {
      rmSync(silence);
    }
  });
});
