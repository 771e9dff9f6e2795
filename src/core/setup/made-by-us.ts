import { lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../shared";
import { ifPresent, readTextIfPresent, writeAtomically } from "../system";

interface Checkout {
  path: string;
  gitDir: string | null;
}

/** In git's record of the worktree, so that it follows a move, a removal and a restore. */
const MANIFEST = "wtask-files.json";
/** A larger file is known by its inode and times, since hashing would undo copy-on-write's speed. */
const MAX_HASHED_BYTES = 32_000_000;

/** Whether this is a file that we copied, or a link that we made, and is unchanged since. */
export function isAsWeMadeIt({ path, gitDir }: Checkout, relativePath: string): boolean {
  const made = gitDir && readManifest(gitDir).get(relativePath.replace(/\/$/, ""));
  return Boolean(made) && made === fingerprint(join(path, relativePath.replace(/\/$/, "")));
}

/** The relative paths of all that we copied or linked, whatever has become of it. */
export function listMade(gitDir: string): string[] {
  return [...readManifest(gitDir).keys()];
}

/** Takes relative paths with their fingerprints. */
export function rememberMade(gitDir: string, made: ReadonlyMap<string, string>): void {
  if (made.size === 0) return;
  const all = new Map([...readManifest(gitDir), ...made]);
  writeAtomically(join(gitDir, MANIFEST), JSON.stringify([...all]), { flush: false });
}

export function fingerprint(path: string): string | null {
  const stats = ifPresent(() => lstatSync(path, { bigint: true }));
  if (stats?.isSymbolicLink()) return `link:${readlinkSync(path)}`;
  if (!stats?.isFile()) return null;
  return stats.size > MAX_HASHED_BYTES
    ? `stat:${[stats.size, stats.ino, stats.mtimeNs, stats.ctimeNs].join(":")}`
    : `sha256:${digest(readFileSync(path))}`;
}

let latest: { version: string; manifest: ReadonlyMap<string, string> } | undefined;

/** A verdict asks once for each ignored file, so the last manifest is kept. */
function readManifest(gitDir: string): ReadonlyMap<string, string> {
  const file = join(gitDir, MANIFEST);
  const stats = ifPresent(() => statSync(file));
  const version = [file, stats?.ino, stats?.size, stats?.ctimeMs].join(":");
  if (latest?.version === version) return latest.manifest;
  try {
    latest = {
      version,
      manifest: new Map(JSON.parse(readTextIfPresent(file) ?? "[]") as [string, string][]),
    };
    return latest.manifest;
  } catch {
    // Then nothing counts as ours, which is the safe side.
    return new Map();
  }
}
