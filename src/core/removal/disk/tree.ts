import { createReadStream, lstatSync, type Dirent, type Stats } from "node:fs";
import { chmod, readdir, readlink, rm } from "node:fs/promises";
import { hasErrorCode } from "../../shared/errors";
import { ifPresent } from "../../shared/files";
import { bytesOf, toRaw, type RawPath } from "./raw-path";

export interface Listing {
  folder: RawPath;
  /** Everything but folders. A link to a folder is here too: no walk follows one. */
  files: Dirent[];
  /** The walk goes on into those that the caller leaves here. */
  subfolders: RawPath[];
}

/** Lists a tree level by level. A folder that vanishes meanwhile is empty. */
export async function* walkFolders(root: RawPath): AsyncGenerator<Listing> {
  const queue = [root];
  for (const folder of queue) {
    const entries = await readdir(bytesOf(folder), {
      withFileTypes: true,
      encoding: "latin1",
    }).catch((error: unknown) => {
      if (hasErrorCode(error, "ENOENT", "ENOTDIR")) return [];
      throw error;
    });
    const listing = {
      folder,
      files: entries.filter((entry) => !entry.isDirectory()),
      subfolders: entries.filter((entry) => entry.isDirectory()).map(({ name }) => name),
    };
    yield listing;
    for (const name of listing.subfolders) queue.push(`${folder}/${name}`);
  }
}

export function statOf(path: RawPath): Stats | null {
  return ifPresent(() => lstatSync(bytesOf(path), { throwIfNoEntry: false })) ?? null;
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
    return (await readlink(bytesOf(a), "latin1")) === (await readlink(bytesOf(b), "latin1"));
  }
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  const [one, other] = await Promise.all([a, b].map((path) => hashFile(path, "sha256")));
  return one === other;
}

/** Whether the file's bytes, with no filter or line-end conversion, are this blob. */
export async function isBlob(path: RawPath, size: number, id: string): Promise<boolean> {
  return (await hashFile(path, id.length === 40 ? "sha1" : "sha256", `blob ${size}\0`)) === id;
}

async function hashFile(path: RawPath, algorithm: string, header = ""): Promise<string> {
  const hash = (await import("node:crypto")).createHash(algorithm).update(header);
  for await (const chunk of createReadStream(bytesOf(path))) hash.update(chunk as Buffer);
  return hash.digest("hex");
}

/** The bytes of all files that can be reached. */
export async function measureTree(root: string): Promise<number> {
  let bytes = 0;
  try {
    for await (const { folder, files } of walkFolders(toRaw(root))) {
      for (const { name } of files) bytes += statOf(`${folder}/${name}`)?.size ?? 0;
    }
  } catch (error) {
    if (!hasErrorCode(error, "EACCES", "EPERM")) throw error;
  }
  return bytes;
}

/** Deletes links, never what they point at, and copes with read-only folders such as Go's modules. */
export async function deleteTree(root: string): Promise<void> {
  const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 3 });
  try {
    await remove();
  } catch (error) {
    if (!hasErrorCode(error, "EACCES", "EPERM")) throw error;
    for await (const { folder, subfolders } of walkFolders(toRaw(root))) {
      for (const name of subfolders) await chmod(bytesOf(`${folder}/${name}`), 0o700);
    }
    await remove();
  }
}
