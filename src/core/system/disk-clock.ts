import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { deleteFile } from "./files";

const COARSEST_TICK_MS = 2100;

/** A time that no file written so far has, and that every file written from now on reaches. */
export async function nextTick(folder: string): Promise<number> {
  const probe = join(folder, `wtask-clock-${process.pid}`);
  const read = (): number => {
    writeFileSync(probe, "-");
    return statSync(probe).mtimeMs;
  };
  const [first, deadline] = [read(), Date.now() + COARSEST_TICK_MS];
  let time = first;
  while (time <= first && Date.now() < deadline) time = await sleep(1).then(read);
  deleteFile(probe);
  return time;
}
