import { readlinkSync } from "node:fs";
import { posix } from "node:path";
import type { InstallTime } from "../../setup";
import { bytesOf, parentOf, statOf, type RawPath } from "../../system";
import { fateBySetup, fateOfLoose, type Fate, type Found } from "./found";
import { isManagersFile, type NodeRecord } from "./node-record";

/** A package is unpacked in one go. What follows a longer pause may be a patch between installs. */
const LONGEST_PAUSE_MS = 1000;
/** A download can stall. That is allowed for only in the first install, whose end is known. */
const LONGEST_STALL_MS = 30_000;

const IN_PACKAGE = /^(.*\/node_modules\/((?:@[^/]+\/)?[^./@][^/]*))\//;

interface Package {
  folder: RawPath;
  name: string;
  files: Found[];
}

/** Judges the files below one `node_modules`. A package goes whole, or stays whole and usable. */
export function judgeNodePackages(
  modules: RawPath,
  files: readonly Found[],
  record: NodeRecord | null,
  installs: readonly InstallTime[],
): Map<Found, Fate> {
  const fates = new Map<Found, Fate>();
  const packages = new Map<RawPath, Package>();
  const loose: Found[] = [];
  for (const file of files) {
    const owner = packageOf(modules, file.path);
    if (owner && !packages.has(owner.folder)) packages.set(owner.folder, { ...owner, files: [] });
    (packages.get(owner?.folder ?? "")?.files ?? loose).push(file);
  }

  const staying = new Set<RawPath>();
  for (const [folder, found] of packages) {
    const doubtful = findDoubtful(found, record, installs);
    if (doubtful.size > 0) staying.add(folder);
    for (const file of found.files) {
      const isWork = doubtful.has(file) && !file.madeBy;
      fates.set(file, isWork ? "unexplained" : doubtful.size > 0 ? "along" : "replaceable");
    }
  }
  for (const file of loose) {
    const fate = judgeLoose(modules, file, record);
    const needed = fate === "replaceable" && leadsInto(modules, file, staying);
    fates.set(file, needed ? "along" : fate);
  }
  return fates;
}

/** The innermost package. Its own `.bin` is written again by every install. */
function packageOf(modules: RawPath, path: RawPath): Omit<Package, "files"> | null {
  const above = parentOf(modules);
  if (!path.startsWith(`${modules}/`) || isCommand(path)) return null;
  const [, folder, name = ""] = IN_PACKAGE.exec(path.slice(above.length)) ?? [];
  return folder ? { folder: above + folder, name } : null;
}

function isCommand(path: RawPath): boolean {
  return parentOf(path).endsWith("/node_modules/.bin");
}

/** The files that the install which brought the package does not account for. */
function findDoubtful(
  { folder, name, files }: Package,
  record: NodeRecord | null,
  installs: readonly InstallTime[],
): Set<Found> {
  if (!record?.names.has(name)) {
    const fateOf = statOf(`${folder}/package.json`) ? fateBySetup : fateOfLoose;
    return new Set(files.filter((file) => fateOf(file) !== "replaceable"));
  }
  const ordered = files.toSorted((a, b) => unpackedAt(a) - unpackedAt(b));
  let previous = ordered[0] ? unpackedAt(ordered[0]) : 0;
  const began = Math.min(statOf(folder)?.birthtimeMs || Infinity, previous);
  const ends = [record.firstAt, ...installs.map(({ end }) => end)].filter((end) => end >= began);
  const end = Math.min(...ends, record.lastAt);
  const pause = record.streams && began <= record.firstAt ? LONGEST_STALL_MS : LONGEST_PAUSE_MS;
  const doubtful = new Set<Found>();
  for (const file of ordered) {
    const time = unpackedAt(file);
    const inOneGo = file.madeBy !== null || time - previous <= pause;
    const inTime = time <= end && file.writtenAt <= record.wiredAt;
    if (file.madeBy === "copy" || (inOneGo && inTime)) previous = time;
    else doubtful.add(file);
  }
  return doubtful;
}

/** Each install sets the mode of a package's commands again, and so their change time. */
function unpackedAt({ stat, writtenAt }: Found): number {
  const isProgram = stat.nlink === 1 && (stat.mode & 0o111) !== 0 && stat.birthtimeMs > 0;
  return isProgram ? Math.max(stat.mtimeMs, stat.birthtimeMs) : writtenAt;
}

function judgeLoose(modules: RawPath, file: Found, record: NodeRecord | null): Fate {
  if (isManagersFile(file.path.slice(modules.length + 1))) return "replaceable";
  const isWiring = file.stat.isSymbolicLink() || isCommand(file.path);
  if (!isWiring) return fateOfLoose(file);
  return record && file.writtenAt <= record.wiredAt ? "replaceable" : fateBySetup(file);
}

function leadsInto(modules: RawPath, { path, stat }: Found, packages: Set<RawPath>): boolean {
  if (packages.size === 0 || !stat.isSymbolicLink()) return false;
  const target = posix.join(parentOf(path), readlinkSync(bytesOf(path), "latin1"));
  return packages.has(packageOf(modules, `${target}/`)?.folder ?? "");
}
