import {
  constants,
  lstatSync,
  mkdirSync,
  readlinkSync,
  statSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { copyFile } from "node:fs/promises";
import { isAbsolute, join, posix } from "node:path";
import { exists, ifPresent } from "../system";
import { submoduleOf } from "./owner";

/** Puts files from one checkout into another. It never overwrites, and never follows a link. */
export class Destination {
  private readonly realFolders = new Set(["."]);

  constructor(
    private readonly source: string,
    private readonly top: string,
  ) {}

  /** Makes the folders above a path. False if the path is taken, or a link or file is in the way. */
  makeRoomFor(path: string): boolean {
    return this.makeFolder(posix.dirname(path)) && !exists(join(this.top, path));
  }

  /** Copy-on-write where the disk can. False if there is no room, or the source is no plain file. */
  async copyFile(path: string): Promise<boolean> {
    const from = join(this.source, path);
    const stats = ifPresent(() => lstatSync(from));
    if (!stats?.isFile() || !this.makeRoomFor(path)) return false;
    const to = join(this.top, path);
    await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    // Dated now, an old build would pass for newer than the sources that were just checked out.
    utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    return true;
  }

  /** Copies a link as a link, with the same text unless another is given. */
  copyLink(path: string, text = readlinkSync(join(this.source, path))): boolean {
    if (!this.makeRoomFor(path)) return false;
    const toFolder =
      process.platform === "win32" &&
      ifPresent(() => statSync(join(this.source, path)))?.isDirectory();
    const folderKind = isAbsolute(text) ? "junction" : "dir";
    symlinkSync(text, join(this.top, path), toFolder ? folderKind : "file");
    return true;
  }

  /** False for a path in a submodule that is not checked out here. A file there would block that. */
  hasSubmoduleOf(path: string): boolean {
    const submodule = submoduleOf(this.source, path);
    return submodule === undefined || exists(join(this.top, submodule, ".git"));
  }

  /** False if a link or file is in the way. */
  makeFolder(folder: string): boolean {
    if (this.realFolders.has(folder)) return true;
    if (!this.makeFolder(posix.dirname(folder))) return false;
    const found = ifPresent(() => lstatSync(join(this.top, folder)));
    if (found && !found.isDirectory()) return false;
    if (!found) {
      // A private folder keeps its readable files private.
      const mode = ifPresent(() => statSync(join(this.source, folder)))?.mode ?? 0o777;
      mkdirSync(join(this.top, folder), { mode: (mode & 0o777) | 0o700 });
    }
    this.realFolders.add(folder);
    return true;
  }
}
