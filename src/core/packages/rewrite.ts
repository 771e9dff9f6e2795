import * as fs from "node:fs";
import { join, posix } from "node:path";
import { digest } from "../shared";
import type { Kept } from "./shelf";
import { Unfit } from "./unfit";

/** Finds a checkout's path, but not a neighbour's that begins like it. */
export function pathPattern(top: string): RegExp {
  const literal = top.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  return new RegExp(`${literal}(?![\\p{L}\\p{N}_.+@-])`, "gu");
}

/**
 * Makes the files of `copy` that name the first checkout name `top`. Each is written from the kept
 * one and keeps its date, so a copy can be rewritten for one checkout after another.
 */
export function rewritePaths({ folder, seal }: Kept, copy: string, top: string): void {
  const pattern = pathPattern(seal.top);
  const written = new Map<string, Buffer>();
  const rewrite = (path: string, change: (text: string) => string): void => {
    const [original, file] = [join(folder, "files", path), join(copy, path)];
    const { mtimeMs, ctimeMs } = fs.statSync(original);
    if (ctimeMs > sealedAt) throw new Unfit(original);
    const content = Buffer.from(change(fs.readFileSync(original, "utf8")));
    // Truncating to nothing first would make ext4 flush the file.
    fs.writeFileSync(file, content, { flag: "r+" });
    fs.truncateSync(file, content.length);
    fs.utimesSync(file, mtimeMs / 1000, mtimeMs / 1000);
    written.set(path, content);
  };
  const sealedAt = fs.statSync(join(folder, "seal.json")).mtimeMs;
  for (const path of seal.naming) rewrite(path, (text) => text.replace(pattern, () => top));
  for (const record of seal.records) {
    const withNewHash = (row: string, path: string): string => {
      const content = written.get(posix.join(record, "../..", path));
      if (!content) return row;
      const hash = Buffer.from(digest(content), "hex").toString("base64url");
      return `${path},sha256=${hash},${content.length}`;
    };
    rewrite(record, (text) => text.replace(/^([^,\n]+),sha256=[\w-]+,\d+/gm, withNewHash));
  }
}
