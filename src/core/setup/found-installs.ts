import { join, posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod/mini";
import { PACKAGE_MANAGERS, type PackageManager } from "../config";
import type { PrimaryCheckout } from "../repository";
import { parseStored } from "../shared";
import { exists, foldersOf, readTextIfPresent } from "../system";

/** A folder of the project with a lock file of its own. */
export interface FoundInstall {
  /** `.` for the top. */
  folder: string;
  manager: PackageManager;
}

const MAX_DEPTH = 3;
/** With more than this many, those that the user has not installed are taken as not needed. */
const MANY_FOLDERS = 4;
const NOT_THE_PROJECT =
  /^(\..*|node_modules|vendor|third[_-]?party|(__)?(fixture|test|mock)s?(__)?|testdata|test[_-].*|(example|sample|template|demo|benchmark)s?)$/i;
/** A name that means the same to `sh` and to `cmd.exe`, in quotes if need be. */
const PLAIN_NAME = /^[\p{L}\p{N}_@+][\p{L}\p{M}\p{N}_.@+ -]*$/u;

const manifestSchema = z.object({
  scripts: z.catch(z.record(z.string(), z.unknown()), {}),
  workspaces: z.catch(
    z.union([z.array(z.string()), z.object({ packages: z.array(z.string()) })]),
    [],
  ),
});

/** Null if there is no `package.json`, or none that npm could read. */
export function readManifest(folder: string): z.infer<typeof manifestSchema> | null {
  return parseStored(manifestSchema, readTextIfPresent(join(folder, "package.json")));
}

/** The top's first. */
export async function findInstalls({ path, git }: PrimaryCheckout): Promise<FoundInstall[]> {
  // A lock file that git does not track would be missing from the worktree.
  const names = PACKAGE_MANAGERS.flatMap(({ files }) => files.map((it) => `:(glob)**/${it}`));
  const tracked = new Set(await git.fields(["ls-files", "-z", "--", ...names]));
  const folders = [...new Set([...tracked].map((file) => posix.dirname(file)))]
    .filter((folder) => folder === "." || isOfTheProject(folder))
    .sort((a, b) => Number(b === ".") - Number(a === ".") || (a < b ? -1 : 1));

  const found: FoundInstall[] = [];
  for (const folder of folders) {
    for (const manager of PACKAGE_MANAGERS) {
      const hasLock = manager.files.some((file) => tracked.has(posix.join(folder, file)));
      const isCovered = found.some(
        (it) => it.manager.language === manager.language && covers(path, it, folder),
      );
      if (hasLock && !isCovered) found.push({ folder, manager });
    }
  }
  if (found.filter(({ folder }) => folder !== ".").length <= MANY_FOLDERS) return found;
  const isInstalled = (folder: string): boolean =>
    ["node_modules", ".pnp.cjs", ".venv", "vendor"].some((it) => exists(join(path, folder, it)));
  return found.filter(({ folder }) => folder === "." || isInstalled(folder));
}

export function isOfTheProject(folder: string): boolean {
  const parts = folder.split("/");
  return (
    parts.length <= MAX_DEPTH &&
    parts.every((part) => PLAIN_NAME.test(part) && !NOT_THE_PROJECT.test(part))
  );
}

/** Whether an install also provides for `folder`, as for a workspace with a stray lock file. */
function covers(
  mainPath: string,
  { folder: above, manager }: FoundInstall,
  folder: string,
): boolean {
  if (above === folder) return true;
  if (above !== "." && !foldersOf(folder).includes(above)) return false;
  // These two fetch whatever a build lacks.
  if (["go", "rust"].includes(manager.language)) return true;
  if (manager.language !== "js") return false;
  const globs = workspacesOf(join(mainPath, above)).map((it) => it.replace(/^\.\/|\/$/g, ""));
  const [wanted, unwanted] = [
    globs.filter((it) => /^[^!]/.test(it)),
    globs.filter((it) => /^!./.test(it)),
  ];
  const ignore = unwanted.map((it) => it.slice(1));
  return picomatch(wanted, { ignore })(posix.relative(above, folder));
}

function workspacesOf(folder: string): string[] {
  const pnpm = readTextIfPresent(join(folder, "pnpm-workspace.yaml")) ?? "";
  const list = /^packages:.*((\r?\n([\s#-].*)?)*)/m.exec(pnpm)?.[1] ?? "";
  const given = readManifest(folder)?.workspaces ?? [];
  return [
    ...[...list.matchAll(/^\s*- +["']?([^"'#\s]+)/gm)].map(([, glob = ""]) => glob),
    ...(Array.isArray(given) ? given : given.packages),
  ];
}
