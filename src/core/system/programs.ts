import { delimiter, isAbsolute, join, resolve } from "node:path";
import which from "which";

/**
 * The file that a command names, or null. A bare name is looked for on the PATH alone: Windows
 * would try the working folder first, where a checkout can bring a program of that name.
 */
export function findProgram(
  name: string,
  { cwd, path = process.env.PATH ?? "" }: { cwd?: string; path?: string } = {},
): string | null {
  const candidates = /[\\/]/.test(name)
    ? [resolve(cwd ?? "", name)]
    : path
        .split(delimiter)
        .map((folder) => join(folder.replace(/^"(.*)"$/, "$1"), name))
        .filter((candidate) => isAbsolute(candidate));
  for (const candidate of candidates) {
    const found = which.sync(candidate, { nothrow: true });
    if (found) return found;
  }
  return null;
}
