import { join } from "node:path";
import { readStatus, type Git, type StatusEntry } from "../git";
import { exists } from "../system";
import { isWithin, parentOf } from "./relative-paths";

export interface StatusReading {
  /** The whole checkout's, by path. */
  files: StatusEntry[];
  /** The paths that were read; "" is everything. */
  scope: ReadonlySet<string>;
  /** What is ignored within the scope. A folder ends in a slash. */
  ignored: string[];
}

/** Git matches each file against each path, and Windows limits the length of a command. */
export const MAX_PARTIAL_PATHS = 64;
const MAX_PARTIAL_CHARACTERS = 16_000;

/** These decide the status of other files. A name that is not UTF-8 cannot be passed on. */
const NEEDS_FULL_READING = /(^|\/)\.git(ignore|attributes|modules)$|\ufffd|^$/i;

const EVERYTHING = { ignored: true, unreadable: true };

export async function readWholeStatus(git: Git, signal?: AbortSignal): Promise<StatusReading> {
  return toReading([], await readStatus(git, { ...EVERYTHING, signal }), new Set([""]));
}

/**
 * The status after only the `touched` files and folders changed, with the same index and HEAD.
 * Reads just those where the result must equal a whole reading's, and otherwise everything.
 */
export async function updateStatus(
  git: Git,
  previous: readonly StatusEntry[],
  touched: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<StatusReading> {
  const paths = [...touched];
  if (paths.length > MAX_PARTIAL_PATHS || paths.join("").length > MAX_PARTIAL_CHARACTERS) {
    return readWholeStatus(git, signal);
  }
  const scope = new Set(paths.map((path) => widen(git.cwd, previous, path)));
  if (
    [...scope].some((path) => NEEDS_FULL_READING.test(path)) ||
    previous.some((entry) => mayPairAcross(entry, scope))
  ) {
    return readWholeStatus(git, signal);
  }

  const fresh = await readStatus(git, { ...EVERYTHING, paths: [...scope], signal });
  const isSelfContained = fresh.every(
    (entry) => entry.renamedFrom === null && isWithin(scope, entry.path),
  );
  // Where names are folded, silence about a path may only mean that git spells it otherwise.
  const isSpelledAlike =
    !foldsNames(git.cwd) || [...scope].every((path) => fresh.some((it) => it.path === path));
  if (!isSelfContained || !isSpelledAlike) return readWholeStatus(git, signal);
  const untouched = previous.filter((entry) => !isWithin(scope, entry.path));
  return toReading(untouched, fresh, scope);
}

/** Git reports a submodule or a nested repository as one entry, so it is read as one. */
function widen(top: string, previous: readonly StatusEntry[], path: string): string {
  let widest = path.replace(/(^|\/)\.git(\/.*)?$/, "");
  for (let folder = parentOf(widest); folder !== ""; folder = parentOf(folder)) {
    const isEntry = previous.some((entry) => entry.path === folder);
    if (isEntry || exists(join(top, folder, ".git"))) widest = folder;
  }
  return widest;
}

/** A rename needs both of its paths, and a file added with `add -N` pairs up by its content. */
function mayPairAcross(entry: StatusEntry, scope: ReadonlySet<string>): boolean {
  if (entry.kind === "changed" && /[ARC]$/.test(entry.states)) return true;
  const { path, renamedFrom } = entry;
  return renamedFrom !== null && (isWithin(scope, path) || isWithin(scope, renamedFrom));
}

function foldsNames(top: string): boolean {
  return process.platform === "darwin" || exists(join(top, ".GIT"));
}

function toReading(
  untouched: readonly StatusEntry[],
  fresh: readonly StatusEntry[],
  scope: ReadonlySet<string>,
): StatusReading {
  const files = [...untouched, ...fresh.filter(({ kind }) => kind !== "ignored")];
  return {
    files: files.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)),
    scope,
    ignored: fresh.filter(({ kind }) => kind === "ignored").map(({ path }) => path),
  };
}
