import { constants, lstatSync, mkdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, isAbsolute, join, posix, resolve } from "node:path";
import { exists, ifPresent, isInside } from "../system";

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
    if (!ifPresent(() => lstatSync(from))?.isFile() || !this.makeRoomFor(path)) return false;
    await copyFile(
      from,
      join(this.top, path),
      constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE,
    );
    return true;
  }

  /** Copies a link as a link, with the same text unless another is given. */
  copyLink(path: string, text: string = readlinkSync(join(this.source, path))): boolean {
    if (!this.makeRoomFor(path)) return false;
    const toFolder =
      process.platform === "win32" &&
      ifPresent(() => statSync(join(this.source, path)))?.isDirectory();
    const folderKind = isAbsolute(text) ? "junction" : "dir";
    symlinkSync(text, join(this.top, path), toFolder ? folderKind : "file");
    return true;
  }

  /** The text that makes a copied link lead to the same place, if that is outside the source. */
  portableLinkText(path: string): string {
    const link = join(this.source, path);
    const text = readlinkSync(link);
    const target = resolve(dirname(link), text);
    return isInside(this.source, target) ? text : target;
  }

  private makeFolder(folder: string): boolean {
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
