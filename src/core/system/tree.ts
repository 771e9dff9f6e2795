import * as fs from "node:fs";
import { chmod, readlink, rm } from "node:fs/promises";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { hasErrorCode } from "../shared";
import { ifPresent } from "./files";
import { bytesOf, toRaw, type RawPath } from "./raw-path";

export interface Listing {
  folder: RawPath;
  /** Everything but folders. A link to a folder is here too: no walk follows one. */
  files: fs.Dirent[];
  /** The walk goes on into those that the caller leaves here. */
  subfolders: RawPath[];
}

const MAX_BUSY_MS = 20;
const MAX_BYTES_READ_AT_ONCE = 1_000_000;

/**
 * Lists a tree level by level. A folder that vanishes meanwhile is empty. One that may not be read
 * goes to `onDenied`, and without that is an error.
 */
export async function* walkFolders(
  root: RawPath,
  onDenied?: (folder: RawPath) => void,
): AsyncGenerator<Listing> {
  const queue = [root];
  let lastPause = performance.now();
  for (const folder of queue) {
    // Synchronous calls cost a third as much; the pauses keep an editor responsive.
    if (performance.now() - lastPause > MAX_BUSY_MS) {
      await letOthersRun();
      lastPause = performance.now();
    }
    const options = { withFileTypes: true, encoding: "latin1" } as const;
    let entries: fs.Dirent[];
    try {
      entries = ifPresent(() => fs.readdirSync(bytesOf(folder), options)) ?? [];
    } catch (error) {
      if (!onDenied || !isDenied(error)) throw error;
      onDenied(folder);
      continue;
    }
    const listing = {
      folder,
      files: entries.filter((entry) => !entry.isDirectory()),
      subfolders: entries.filter((entry) => entry.isDirectory()).map(({ name }) => name),
    };
    yield listing;
    for (const name of listing.subfolders) queue.push(`${folder}/${name}`);
  }
}

export function isDenied(error: unknown): boolean {
  return hasErrorCode(error, "EACCES", "EPERM");
}

export function statOf(path: RawPath): fs.Stats | null {
  return ifPresent(() => fs.lstatSync(bytesOf(path), { throwIfNoEntry: false })) ?? null;
}

/** Whether the folder is a git folder, as a bare repository is. */
export function isGitFolder({ files, subfolders }: Listing): boolean {
  return (
    subfolders.includes("objects") &&
    subfolders.includes("refs") &&
    files.some(({ name }) => name === "HEAD")
  );
}

export function isRepository(listing: Listing): boolean {
  return (
    listing.subfolders.includes(".git") ||
    listing.files.some(({ name }) => name === ".git") ||
    isGitFolder(listing)
  );
}

/** Two files with the same bytes, or two links with the same target. */
export async function haveSameContent(a: RawPath, b: RawPath): Promise<boolean> {
  const [first, second] = [statOf(a), statOf(b)];
  if (first?.isSymbolicLink() && second?.isSymbolicLink()) {
    return (await targetOf(a)) === (await targetOf(b));
  }
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  const [one, other] = await Promise.all(
    [a, b].map((path) => hashFile(path, first.size, "sha256")),
  );
  return one === other;
}

async function targetOf(link: RawPath): Promise<RawPath> {
  const target = await readlink(bytesOf(link), "latin1");
  // A junction that Node makes ends in a separator, and one from mklink does not.
  return process.platform === "win32" ? target.replace(/\\$/, "") : target;
}

/** Whether the file's bytes, with no filter or line-end conversion, are this blob. */
export async function isBlob(path: RawPath, size: number, id: string): Promise<boolean> {
  return (
    (await hashFile(path, size, id.length === 40 ? "sha1" : "sha256", `blob ${size}\0`)) === id
  );
}

export async function hashFile(
  path: RawPath,
  size: number,
  algorithm: string,
  header = "",
): Promise<string> {
  const hash = process.getBuiltinModule("node:crypto").createHash(algorithm).update(header);
  if (size <= MAX_BYTES_READ_AT_ONCE)
    return hash.update(fs.readFileSync(bytesOf(path))).digest("hex");
  for await (const chunk of fs.createReadStream(bytesOf(path))) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** The bytes of all files that can be reached. */
export async function measureTree(root: string): Promise<number> {
  let bytes = 0;
  try {
    for await (const { folder, files } of walkFolders(toRaw(root), () => undefined)) {
      for (const { name } of files) bytes += statOf(`${folder}/${name}`)?.size ?? 0;
    }
  } catch (error) {
    if (!isDenied(error)) throw error;
  }
  return bytes;
}

/** Deletes links, never what they point at, and copes with read-only folders such as Go's modules. */
export async function deleteTree(root: string): Promise<void> {
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 3 });
  try {
    await remove();
  } catch (error) {
    if (!isDenied(error)) throw error;
    for await (const { folder, subfolders } of walkFolders(toRaw(root))) {
      for (const name of subfolders) await chmod(bytesOf(`${folder}/${name}`), 0o700);
    }
    await remove();
  }
}
