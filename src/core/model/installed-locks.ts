import { statSync, type Stats } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod/mini";
import { digest, parseStored } from "../shared";
import {
  ifPresent,
  listIfPresent,
  readIfPresent,
  readTextIfPresent,
  writeAtomically,
} from "../system";

/** A lock file as it was when setup last installed from it. */
export type InstalledLock = z.infer<typeof locksSchema>[number];

/** Null if setup has installed nothing there. */
export type PackagesState = "current" | "outdated" | null;

interface Checkout {
  path: string;
  gitDir: string | null;
}

const locksSchema = z.array(
  z.object({
    /** From the checkout's top. */
    file: z.string(),
    /** Spares reading the file while it is untouched. Both are null until an install succeeds. */
    version: z.nullable(z.string()),
    digest: z.nullable(z.string()),
    /** When the install ended, in milliseconds. Null while it runs, and if it was killed. */
    at: z.nullable(z.number()),
  }),
);

/** In git's record of the worktree, so that it follows a move, a removal and a restore. */
const FILE = "wtask-locks.json";
const ABSENT = "absent";
/** Some managers write their lock file just after their mark. */
const SAME_INSTALL_MS = 250;

/** What each manager writes when it installs, by its lock file. */
const MARKS: Record<string, string[] | undefined> = {
  "package-lock.json": ["node_modules/.package-lock.json"],
  "npm-shrinkwrap.json": ["node_modules/.package-lock.json"],
  "pnpm-lock.yaml": ["node_modules/.modules.yaml", "node_modules/.pnpm/lock.yaml"],
  "yarn.lock": ["node_modules/.yarn-integrity", "node_modules/.yarn-state.yml", ".pnp.cjs"],
  "composer.lock": ["vendor/composer/installed.json"],
};
const PYTHON_LOCK = /^(uv|poetry)\.lock$|\.txt$/;

/** Reads one small file and looks at each lock file's size and time. Starts no process. */
export function packagesState(checkout: Checkout): PackagesState {
  try {
    const locks = readInstalledLocks(checkout);
    if (locks.length === 0) return null;
    return locks.some((lock) => isOutdated(checkout.path, lock)) ? "outdated" : "current";
  } catch {
    // What cannot be read must not keep the worktree from being listed, nor pass for current.
    return "outdated";
  }
}

export function isOutdated(top: string, installed: InstalledLock): boolean {
  const path = join(top, installed.file);
  const stats = ifPresent(() => statSync(path));
  if (installed.at === null) return true;
  if (versionOf(stats) === installed.version) return false;
  // The user has installed since, from content that we never saw, so only the order tells.
  const marked = lastMarkedInstall(top, installed.file);
  if (marked > installed.at) {
    const slack = basename(path) === "yarn.lock" ? SAME_INSTALL_MS : 0;
    return (stats?.mtimeMs ?? 0) > marked + slack;
  }
  return lockAsItIs(top, installed.file).digest !== installed.digest;
}

export function lockAsItIs(top: string, file: string): Omit<InstalledLock, "at"> {
  const path = join(top, file);
  const version = versionOf(ifPresent(() => statSync(path)));
  const content = readIfPresent(path);
  return { file, version, digest: content ? digest(content) : ABSENT };
}

export function readInstalledLocks({ gitDir }: Checkout): InstalledLock[] {
  return (gitDir ? parseStored(locksSchema, readTextIfPresent(join(gitDir, FILE))) : null) ?? [];
}

export function writeInstalledLocks(gitDir: string, locks: readonly InstalledLock[]): void {
  writeAtomically(join(gitDir, FILE), JSON.stringify(locks), { flush: false });
}

/** When the lock file's manager last installed, as far as its own files tell; else 0. */
export function lastMarkedInstall(top: string, file: string): number {
  const times = marksOf(join(top, file)).map((it) => ifPresent(() => statSync(it))?.mtimeMs ?? 0);
  return Math.max(0, ...times);
}

function marksOf(lock: string): string[] {
  const [folder, name] = [dirname(lock), basename(lock)];
  if (!PYTHON_LOCK.test(name)) return (MARKS[name] ?? []).map((mark) => join(folder, mark));
  const venv = join(folder, ".venv");
  return ["Lib", ...listIfPresent(join(venv, "lib")).map((python) => join("lib", python))]
    .map((library) => join(venv, library, "site-packages"))
    .flatMap((site) => listIfPresent(site).map((entry) => join(site, entry)))
    .filter((path) => path.endsWith(".dist-info"));
}

function versionOf(stats: Stats | null): string {
  return stats ? [stats.ino, stats.size, stats.mtimeMs].join(":") : ABSENT;
}
