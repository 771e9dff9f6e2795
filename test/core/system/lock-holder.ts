// Run as a process by lock.test.ts: `LOCK hold` keeps the lock, `LOCK count N` adds N to a counter.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { writeAtomically } from "../../../src/core/system/files";
import { withLock } from "../../../src/core/system/lock";

async function main([lock, mode, rounds]: string[]) {
  if (mode === "hold") {
    return withLock(lock, () => {
      process.stdout.write("holding");
      return sleep(600_000);
    });
  }
  for (let round = 0; round < Number(rounds); round++) {
    await withLock(lock, async () => {
      const count = Number(readFileSync(`${lock}.count`, "utf8"));
      await sleep(1);
      writeAtomically(`${lock}.count`, String(count + 1), { flush: false });
    });
  }
}

void main(process.argv.slice(2));
