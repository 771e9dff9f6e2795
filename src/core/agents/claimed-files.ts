import * as fs from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { locateUsable, requireLinked } from "../model";
import type { Repository } from "../repository";
import { formatBytes, invalid, refused } from "../shared";
import {
  canonical,
  exists,
  ifPresent,
  isInside,
  isWindowsDevice,
  writeAtomically,
} from "../system";
import { claimedFolder } from "../tasks";

// The MCP file tools. No path leaves the worktree, through ".." or through a link.

/** A teammate's name, for the worktree of its claimed task, or the worktree that a lead names. */
export type FilePlace = string | { name: string };

const MAX_FILE_BYTES = 20_000_000;

export async function readClaimedFile(
  repo: Repository,
  place: FilePlace,
  path: string,
): Promise<string> {
  const bytes = readBytes(confine(await folderOf(repo, place), path), path);
  if (bytes.includes(0)) throw invalid("binary_file", `${path} is not UTF-8 text.`);
  return new TextDecoder().decode(bytes);
}

/** Returns the new size in bytes. */
export function writeClaimedFile(
  repo: Repository,
  place: FilePlace,
  path: string,
  content: string,
): Promise<number> {
  return replaceFile(repo, place, path, () => Buffer.from(content));
}

/** Replaces the one place where `oldText` stands. Every other byte stays. Returns the new size. */
export function editClaimedFile(
  repo: Repository,
  place: FilePlace,
  path: string,
  { oldText, newText }: { oldText: string; newText: string },
): Promise<number> {
  return replaceFile(repo, place, path, (file) => {
    const bytes = readBytes(file, path);
    // Models write "\n" whatever the file has.
    const crlf = bytes.includes("\r\n") && !/(?<!\r)\n/.test(bytes.toString("latin1"));
    const encode = (text: string): Buffer =>
      Buffer.from(crlf ? text.replace(/\r?\n/g, "\r\n") : text);
    const old = encode(oldText);
    const at = bytes.indexOf(old);
    if (at < 0) throw invalid("text_not_found", `${path} does not hold that text.`);
    if (bytes.includes(old, at + 1)) {
      throw invalid("text_ambiguous", `${path} holds that text more than once.`);
    }
    return Buffer.concat([bytes.subarray(0, at), encode(newText), bytes.subarray(at + old.length)]);
  });
}

/** The files that match, sorted, apart from those that git ignores. Links are not followed. */
export async function globClaimedFiles(
  repo: Repository,
  owner: string,
  pattern: string,
): Promise<string[]> {
  const folder = await claimedFolder(repo, owner);
  if (isAbsolute(pattern) || pattern.split("/").includes("..")) throw outside(pattern);
  const matches = picomatch(pattern, { dot: true });
  return (await listFiles(repo, folder, matches)).sort();
}

async function listFiles(
  repo: Repository,
  folder: string,
  matches: (path: string) => boolean,
): Promise<string[]> {
  const list = (...args: string[]): Promise<string[]> =>
    repo.git.inCheckout(folder).fields(["ls-files", "-z", ...args]);
  const [staged, untracked] = await Promise.all([
    list("--stage"),
    list("--others", "--exclude-standard"),
  ]);
  const pathOf = (entry: string): string => entry.slice(entry.indexOf("\t") + 1);
  const files = [...new Set([...staged.map(pathOf), ...untracked])].filter(
    (path) => matches(path) && exists(join(folder, path)),
  );
  const submodules = staged.filter((entry) => entry.startsWith("160000 ")).map(pathOf);
  for (const name of submodules) {
    const inner = join(folder, name);
    if (!exists(join(inner, ".git")) || !isInside(folder, canonical(inner))) continue;
    const found = await listFiles(repo, inner, (path) => matches(`${name}/${path}`));
    for (const path of found) files.push(`${name}/${path}`);
  }
  return files;
}

/** Under the lock, so that the write cannot bring back the folder of a worktree just removed. */
function replaceFile(
  repo: Repository,
  place: FilePlace,
  path: string,
  contentOf: (file: string) => Buffer,
): Promise<number> {
  return repo.store.locked(async () => {
    const file = confine(await folderOf(repo, place), path);
    const content = contentOf(file);
    const mode = ifPresent(() => fs.statSync(file))?.mode;
    fs.mkdirSync(dirname(file), { recursive: true });
    // A new file takes the old one's place, so a hard link from elsewhere is not written through.
    writeAtomically(file, content, { mode: mode ?? 0o666, flush: false });
    if (mode !== undefined) fs.chmodSync(file, mode);
    return content.length;
  });
}

async function folderOf(repo: Repository, place: FilePlace): Promise<string> {
  if (typeof place === "string") return claimedFolder(repo, place);
  return requireLinked(await locateUsable(repo, place.name)).path;
}

function confine(folder: string, path: string): string {
  if (path.includes("\0")) throw invalid("bad_path", "A path cannot hold a NUL character.");
  const file = canonical(resolve(folder, path));
  if (!isInside(folder, file)) throw outside(path);
  if (/(^|[\\/])\.git([\\/]|$)/i.test(relative(folder, file))) {
    throw refused("bad_path", `${path} is git's own, and not for the file tools.`);
  }
  if (process.platform === "win32" && relative(folder, file).split(sep).some(isOddOnWindows)) {
    throw invalid("bad_path", `Windows allows no file called ${path}.`);
  }
  // What is still a link here leads nowhere, and could come to lead anywhere.
  if (ifPresent(() => fs.lstatSync(file))?.isFile() === false) {
    throw invalid("bad_path", `${path} is not a regular file.`);
  }
  return file;
}

/** Node would make these, as a hidden stream of another file or as one that git cannot open. */
function isOddOnWindows(name: string): boolean {
  return /:|[. ]$/.test(name) || isWindowsDevice(name);
}

function readBytes(file: string, shownAs: string): Buffer {
  const size = ifPresent(() => fs.statSync(file))?.size;
  if (size === undefined) throw invalid("file_not_found", `There is no file ${shownAs}.`);
  if (size > MAX_FILE_BYTES) {
    const sizes = `${formatBytes(size)}; the limit is ${formatBytes(MAX_FILE_BYTES)}`;
    throw invalid("file_too_large", `${shownAs} has ${sizes}.`);
  }
  return fs.readFileSync(file);
}

function outside(path: string): Error {
  return refused("outside_worktree", `${path} leads outside your worktree.`);
}
