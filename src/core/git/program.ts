import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

let found: string | undefined;

/** Windows would look in the working folder first, where a checkout can bring a git.exe of its own. */
export function defaultGitProgram(): string {
  if (process.platform !== "win32") return "git";
  found ??= (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder.replaceAll('"', ""), "git.exe"))
    .find((path) => isAbsolute(path) && existsSync(path));
  return found ?? "C:\\Program Files\\Git\\cmd\\git.exe";
}
