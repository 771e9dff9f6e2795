import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { bytesOf, hashFile, parentOf, type RawPath } from "../../system";
import { fateOfLoose, type Fate, type Found } from "./found";

/** What makes the folder an environment. No record lists these. */
const FRAME =
  /^(pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock|lib64|(bin|Scripts)\/((de)?activate|python|pypy|pydoc)[^/]*|.*\/site-packages\/(_virtualenv\.(py|pth)|[^/]+\.virtualenv))$/i;
const ACTIVATION = /\/activate[^/]*$/i;
/** The scripts that activate an environment are written one right after the other. */
const ACTIVATION_SPREAD_MS = 100;

/** A row of a package's `RECORD`: the path, in quotes if it has a comma, and a hash if there is one. */
const ROW = /^(?:"((?:[^"]|"")*)"|([^,\r\n]*)),(?:(\w+)=([\w-]+))?.*$/gm;

/** Judges the files of one environment by the hashes that pip, uv and Poetry record in it. */
export async function judgePythonPackages(
  environment: RawPath,
  files: readonly Found[],
): Promise<Map<Found, Fate>> {
  const fates = new Map<Found, Fate>();
  const byPath = new Map(files.map((file) => [file.path, file]));
  for (const record of files) {
    if (!record.path.endsWith(".dist-info/RECORD") || !record.stat.isFile()) continue;
    const members = await compareWithRecord(record, byPath);
    const untouched = [...members.values()].every(Boolean);
    for (const [file, same] of members) {
      // Of two packages that list one file, the one that stays decides.
      if (untouched && fates.has(file)) continue;
      fates.set(file, untouched ? "replaceable" : same || file.madeBy ? "along" : "unexplained");
    }
  }

  const unlisted = files.filter((file) => !fates.has(file));
  const frame = unlisted.filter(({ path }) => FRAME.test(path.slice(environment.length + 1)));
  for (const file of unlisted) fates.set(file, fateOfLoose(file));
  const edited = findEdited(frame);
  for (const file of frame)
    fates.set(file, edited.has(file) && !file.madeBy ? "unexplained" : "replaceable");
  // The frame is small, and what stays needs it. So it goes only with all else, and if setup made it.
  const goes =
    edited.size === 0 &&
    frame.every(({ madeBy }) => madeBy) &&
    byPath.has(`${environment}/pyvenv.cfg`) &&
    [...fates.values()].every((fate) => fate === "replaceable");
  for (const file of goes ? [] : frame)
    if (fates.get(file) === "replaceable") fates.set(file, "along");
  return fates;
}

/** Each file that the record lists, and whether it is as it was installed. */
async function compareWithRecord(
  record: Found,
  byPath: ReadonlyMap<RawPath, Found>,
): Promise<Map<Found, boolean>> {
  const members = new Map<Found, boolean>();
  const rows = readFileSync(bytesOf(record.path), "latin1").matchAll(ROW);
  for (const [, quoted, plain = "", algorithm = "", hash] of rows) {
    const path = posix.join(
      parentOf(parentOf(record.path)),
      quoted?.replaceAll('""', '"') ?? plain,
    );
    const file = byPath.get(path);
    if (!file) continue;
    // The record is written last. A hard link's times say less, as it is older than the install.
    const older = file.stat.nlink === 1 && file.writtenAt < record.stat.mtimeMs;
    const unhashed = file === record || path.endsWith(".pyc");
    members.set(file, older || (hash ? await hasHash(file, algorithm, hash) : unhashed));
  }
  return members;
}

async function hasHash({ path, stat }: Found, algorithm: string, hash: string): Promise<boolean> {
  if (!stat.isFile()) return false;
  const actual = await hashFile(path, stat.size, algorithm).catch(() => null);
  return actual === Buffer.from(hash, "base64url").toString("hex");
}

/** The files of the frame that are newer than the environment. */
function findEdited(frame: readonly Found[]): Set<Found> {
  const scripts = frame.filter(({ path }) => ACTIVATION.test(path));
  const madeAt = Math.min(...scripts.map(({ writtenAt }) => writtenAt)) + ACTIVATION_SPREAD_MS;
  // A lone script has nothing to be compared with.
  const onlySetupCounts = scripts.length < 2 || scripts.some(({ madeBy }) => madeBy);
  const isEdited = ({ stat, writtenAt, madeBy }: Found): boolean =>
    stat.size > 0 && madeBy !== "copy" && (writtenAt > madeAt || (onlySetupCounts && !madeBy));
  return new Set(frame.filter(isEdited));
}
