import { toNamespacedPath } from "node:path";

/**
 * A path's bytes, one to a character. A file name need not be UTF-8, and decoding it as such
 * would name a file that does not exist.
 */
export type RawPath = string;

export function toRaw(text: string): RawPath {
  return Buffer.from(text).toString("latin1");
}

export function toText(raw: RawPath): string {
  return Buffer.from(raw, "latin1").toString();
}

/** What the file system takes. */
export function bytesOf(raw: RawPath): Buffer {
  // Older Node lifts Windows' limit of 260 characters only for strings. Past it, a file seems absent.
  if (process.platform === "win32") return Buffer.from(toNamespacedPath(toText(raw)));
  return Buffer.from(raw, "latin1");
}

/** Input for a git command's `-z --stdin`. */
export function nulTerminated(lines: readonly RawPath[]): Buffer {
  return Buffer.from(lines.map((line) => `${line}\0`).join(""), "latin1");
}

export function rawFields(output: Buffer): RawPath[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

/** The folder of a path with forward slashes; "" at the top. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}
