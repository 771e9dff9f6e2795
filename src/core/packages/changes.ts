import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { digest } from "../shared";
import { ifPresent } from "../system";

/** The paths that are not as the package manager alone leaves them, each with its state then. */
export type Changes = Map<string, string>;

export const COMMAND = /\/node_modules\/\.bin\/[^/]+$/;

export const ABSENT = "";
/** There is nothing to compare this path with. */
export const UNKNOWN = "?";

/** The program in `watch-scripts.ts` describes a path in the same way. */
export function stateOf(path: string, adjust = (content: Buffer): Buffer => content): string {
  const stat = ifPresent(() => lstatSync(path));
  if (!stat) return ABSENT;
  if (stat.isSymbolicLink()) return `-> ${readlinkSync(path)}`;
  return stat.isFile() ? digest(adjust(readFileSync(path))) : "folder";
}

/** Makes a file that names one checkout comparable with the same file of another. */
export function renaming(from: string, to: string): (content: Buffer) => Buffer {
  const [old, fresh] = [Buffer.from(from).toString("latin1"), Buffer.from(to).toString("latin1")];
  return (content) =>
    content.includes(from)
      ? Buffer.from(content.toString("latin1").split(old).join(fresh), "latin1")
      : content;
}
