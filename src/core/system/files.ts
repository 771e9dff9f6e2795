import * as fs from "node:fs";
import { hasErrorCode } from "../shared";

/** Only absence gives null: a file that cannot be read is an error, never an empty one. */
export function ifPresent<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if (hasErrorCode(error, "ENOENT", "ENOTDIR")) return null;
    throw error;
  }
}

/** Decodes UTF-8 and drops a byte-order mark. */
export function readTextIfPresent(path: string): string | null {
  const bytes = readIfPresent(path);
  return bytes && new TextDecoder().decode(bytes);
}

export function readIfPresent(path: string): Buffer | null {
  return ifPresent(() => whenNotInUse(() => (exists(path) ? fs.readFileSync(path) : null)));
}

export function listIfPresent(folder: string): string[] {
  return ifPresent(() => whenNotInUse(() => fs.readdirSync(folder))) ?? [];
}

/** True for a dangling link too. */
export function exists(path: string): boolean {
  // An error costs many times what the call does.
  return !!ifPresent(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}

/** Makes a private folder but never its parents, so that a deleted repository stays deleted. */
export function ensureFolder(folder: string): void {
  try {
    fs.mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (!hasErrorCode(error, "EEXIST")) throw error;
  }
}

/** Readers see the old content or the new, even after a crash or on a full disk. */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { mode = 0o600, flush = true }: { mode?: number; flush?: boolean } = {},
): void {
  const draft = `${path}.${uniqueKey()}.tmp`;
  try {
    fs.writeFileSync(draft, content, { mode, flush, flag: "wx" });
    whenNotInUse(() => fs.renameSync(draft, path));
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/** It may be gone already, or be going by another process's hand. */
export function deleteFile(path: string): void {
  ifPresent(() => whenNotInUse(() => fs.unlinkSync(path)));
}

/** Windows briefly refuses a file that another process is reading, replacing or deleting. */
function whenNotInUse<T>(access: () => T): T {
  for (let waitMs = 1; ; waitMs *= 2) {
    try {
      return access();
    } catch (error) {
      const inUse = process.platform === "win32" && hasErrorCode(error, "EPERM", "EBUSY");
      if (!inUse || waitMs > 500) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waitMs);
    }
  }
}

/** Twelve hex digits: unique, not secret. Loading node:crypto would cost every command 5 ms. */
export function uniqueKey(): string {
  return Math.floor(Math.random() * 2 ** 48)
    .toString(16)
    .padStart(12, "0");
}
