import { findProgram } from "../system";

let found: string | undefined;

/** Windows would look in the working folder first, where a checkout can bring a git.exe of its own. */
export function defaultGitProgram(): string {
  if (process.platform !== "win32") return "git";
  found ??= findProgram("git.exe") ?? undefined;
  return found ?? "C:\\Program Files\\Git\\cmd\\git.exe";
}
