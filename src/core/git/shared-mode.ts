import { chmodSync, chownSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { exists } from "../system";
import { isTrue } from "./config";

const SET_GROUP = 0o2000;

/** Gives what we make in git's stead the permissions that `core.sharedRepository` asks for. */
export class SharedMode {
  /** Added to a file's mode or, if the setting is a mode itself, put in its place. */
  private readonly bits: number = 0;
  private readonly exact: boolean = false;

  constructor(setting = "") {
    const number = /^[0-7]+$/.test(setting) ? parseInt(setting, 8) : 0;
    if (number > 2) [this.bits, this.exact] = [number & 0o666, true];
    else if (number === 2 || /^(all|world|everybody)$/.test(setting)) this.bits = 0o664;
    else if (number === 1 || setting === "group" || isTrue(setting)) this.bits = 0o660;
  }

  apply(path: string): void {
    if (this.bits === 0) return;
    const stats = statSync(path);
    let mode = (stats.mode & (this.exact ? 0o7000 : 0o7777)) | this.bits;
    if (stats.isDirectory()) mode |= ((mode & 0o444) >> 2) | (mode & 0o060 ? SET_GROUP : 0);
    chmodSync(path, mode);
  }

  /** A folder that will be moved into `parent` takes its group, as one made there would. */
  makeFolderFor(parent: string, folder: string): void {
    mkdirSync(folder);
    if (this.bits === 0) return;
    this.makeFolder(parent);
    const { mode, gid } = statSync(parent);
    if (!(mode & SET_GROUP)) return;
    if (statSync(folder).gid !== gid) chownSync(folder, -1, gid);
    chmodSync(folder, statSync(folder).mode | SET_GROUP);
  }

  /** With its parents. One that exists stays as it is. */
  makeFolder(folder: string): void {
    if (exists(folder)) return;
    this.makeFolder(dirname(folder));
    if (mkdirSync(folder, { recursive: true }) !== undefined) this.apply(folder);
  }
}
