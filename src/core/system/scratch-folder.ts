import { lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listIfPresent } from "./files";
import { holderSchema, livenessOf, thisProcess } from "./holder";

const PREFIX = "wtask-scratch-";
const HOLDER_FILE = "holder.json";

/** A private temporary folder. It may hold copies of uncommitted work, so none outlives a kill for long. */
export function makeScratchFolder(): string {
  for (const name of listIfPresent(tmpdir())) {
    if (name.startsWith(PREFIX)) deleteIfAbandoned(join(tmpdir(), name));
  }
  const folder = mkdtempSync(join(tmpdir(), PREFIX));
  writeFileSync(join(folder, HOLDER_FILE), JSON.stringify(thisProcess()));
  return folder;
}

/** Gives the work an empty folder, in which any name is free, and deletes it afterwards. */
export async function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const scratch = makeScratchFolder();
  try {
    const folder = join(scratch, "work");
    mkdirSync(folder);
    return await work(folder);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

function deleteIfAbandoned(folder: string): void {
  try {
    const { uid } = lstatSync(folder);
    if (uid !== (process.getuid?.() ?? uid)) return;
    const holder = holderSchema.parse(JSON.parse(readFileSync(join(folder, HOLDER_FILE), "utf8")));
    if (livenessOf(holder) === "dead") rmSync(folder, { recursive: true, force: true });
  } catch {
    // It is being made or deleted just now.
  }
}
