import envPaths from "env-paths";
import { realpathSync } from "node:fs";
import * as path from "node:path";
import { exists, ifPresent } from "./files";

/** The absolute path with links resolved, as git reports it. Its last parts need not exist. */
export function canonical(target: string): string {
  const absolute = path.resolve(target);
  const parent = path.dirname(absolute);
  // Looking first spares the error that an absent path would cost.
  const real = exists(absolute) ? ifPresent(() => realpathSync.native(absolute)) : null;
  if (real !== null) return real;
  return parent === absolute ? absolute : path.join(canonical(parent), path.basename(absolute));
}

/** Compares canonical paths; on Windows, without regard to letter case. */
export function samePath(a: string, b: string): boolean {
  return (
    composed(a) === composed(b) || (process.platform === "win32" && path.relative(a, b) === "")
  );
}

/** True for the folder itself too. */
export function isInside(folder: string, target: string): boolean {
  const relative = path.relative(composed(folder), composed(target));
  return relative !== ".." && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** To macOS an accent is the same whether it is composed or not. Git composes; the Finder does not. */
function composed(text: string): string {
  return process.platform === "darwin" ? text.normalize() : text;
}

/** With forward slashes, as git writes paths on every platform. */
export function slashed(native: string): string {
  return native.replaceAll(path.sep, "/");
}

/** The user's own folders. The XDG variables are honoured on every platform, as git does. */
export function userFolder(kind: "config" | "state"): string {
  const xdgHome = process.env[kind === "config" ? "XDG_CONFIG_HOME" : "XDG_STATE_HOME"];
  if (xdgHome) return path.join(xdgHome, "wtask");
  const folders = envPaths("wtask", { suffix: "" });
  if (kind === "config") return folders.config;
  // On Linux, the folder that env-paths calls `log` is ~/.local/state.
  return process.platform === "linux" ? folders.log : folders.data;
}

/** Windows reserves these file names, with any extension. */
export function isWindowsDevice(name: string): boolean {
  return /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name);
}

/** `a` and `a/b` for `a/b/c`. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}
