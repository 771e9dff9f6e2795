import { constants, renameSync, type Stats } from "node:fs";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { failed, hasErrorCode, t } from "../shared";
import { exists } from "./files";
import { canonical, isInside } from "./paths";
import { bytesOf, toRaw, toText, type RawPath } from "./raw-path";
import { deleteTree, haveSameContent, statOf, walkFolders } from "./tree";

export interface TreeMove {
  from: string;
  to: string;
  /** Across disks: where the source waits while its copy is verified, on the source's disk. */
  aside: string;
  /** Across disks: where the copy is made, on the destination's disk. */
  draft: string;
  /** Wraps the instants at which `from` vanishes and `to` appears. */
  guard?: (rename: () => void) => Promise<void>;
}

const IN_USE_HINT =
  "Leave the folder in every terminal, this one included, and close the programs that use it.";

/** `to` appears whole or not at all. Follow it with `settleMove`, whatever the outcome. */
export async function moveTree(move: TreeMove): Promise<void> {
  const { from, to, aside, draft } = move;
  try {
    await rename(move, from, to);
    return;
  } catch (error) {
    if (!hasErrorCode(error, "EXDEV")) throw error;
  }
  await deleteTree(draft);
  await copyTree(toRaw(from), toRaw(draft));
  // Verified under another name, so that nothing is written to it afterwards by its old one.
  await rename(move, from, aside);
  await verifyCopy(toRaw(aside), toRaw(draft));
  await rename(move, draft, to);
}

/** Clears up after a move that ended at any point: the tree is then at `from` or at `to`. */
export async function settleMove(move: TreeMove): Promise<void> {
  const { from, aside, draft } = move;
  // The draft becomes `to` in the last step, so while it exists the source is the only good copy.
  if (exists(aside) && exists(draft)) await rename(move, aside, from);
  await deleteTree(draft);
  await deleteTree(aside);
}

async function rename({ guard }: TreeMove, from: string, to: string): Promise<void> {
  const windows = process.platform === "win32";
  // Windows does not rename the working folder of any process, this one included.
  if (windows && isInside(from, canonical(process.cwd()))) process.chdir(tmpdir());
  for (let attempt = 1; ; attempt++) {
    try {
      if (guard) await guard(() => renameSync(from, to));
      else renameSync(from, to);
      return;
    } catch (error) {
      // Windows cannot rename a folder that a virus scanner or a closing terminal has open.
      const isHeld =
        hasErrorCode(error, "EBUSY") || (windows && hasErrorCode(error, "EPERM", "EACCES"));
      if (!isHeld) throw error;
      if (!windows || attempt === 8) {
        const message = t("{0} cannot be moved: a program has it open, or it is a mount.", from);
        const hint = windows ? IN_USE_HINT : undefined;
        throw failed("folder_in_use", message, { cause: error, hint });
      }
      await sleep(100 * attempt);
    }
  }
}

/** Keeps modes, times and links. Sockets and pipes hold no data and are left out. */
async function copyTree(from: RawPath, to: RawPath): Promise<void> {
  const folders: [Buffer, Stats][] = [];
  for await (const { folder, files } of walkFolders(from)) {
    const target = to + folder.slice(from.length);
    await fs.mkdir(bytesOf(target), { mode: 0o700 });
    folders.push([bytesOf(target), await fs.lstat(bytesOf(folder))]);
    for (const file of files) {
      const source = bytesOf(`${folder}/${file.name}`);
      const copy = bytesOf(`${target}/${file.name}`);
      const { atimeMs, mtimeMs } = await fs.lstat(source);
      if (file.isSymbolicLink()) await copyLink(source, copy);
      else if (file.isFile()) await fs.copyFile(source, copy, constants.COPYFILE_EXCL);
      else continue;
      await fs.lutimes(copy, atimeMs / 1000, mtimeMs / 1000);
    }
  }
  for (const [folder, { mode, atime, mtime }] of folders.reverse()) {
    await fs.utimes(folder, atime, mtime);
    await fs.chmod(folder, mode);
  }
}

/** A link on Windows is for files or for folders, and only a junction needs no privilege. */
async function copyLink(source: Buffer, copy: Buffer): Promise<void> {
  if (process.platform !== "win32") return fs.symlink(await fs.readlink(source, "buffer"), copy);
  const target = await fs.readlink(source);
  const toFile = (await fs.stat(source).catch(() => null))?.isFile();
  return fs.symlink(target, copy, toFile ? "file" : isAbsolute(target) ? "junction" : "dir");
}

async function verifyCopy(from: RawPath, to: RawPath): Promise<void> {
  const differs = (path: RawPath): Error =>
    failed("copy_differs", t("{0} changed while it was copied to another disk.", toText(path)));
  for await (const { folder, files } of walkFolders(from)) {
    const inside = folder.slice(from.length);
    if (!statOf(to + inside)?.isDirectory()) throw differs(inside.slice(1));
    for (const { name } of files.filter((file) => file.isFile() || file.isSymbolicLink())) {
      const path = `${inside}/${name}`;
      if (!(await haveSameContent(from + path, to + path))) throw differs(path.slice(1));
    }
  }
}
