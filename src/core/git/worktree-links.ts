import { closeSync, constants, ftruncateSync, openSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { hasErrorCode } from "../shared";
import { canonical, listIfPresent, readTextIfPresent } from "../system";

// No git command reports these two links. Their format is in gitrepository-layout(5).

export interface Registration {
  /** `<common dir>/worktrees/<id>` */
  gitDir: string;
  /** The folder that git's record points at, or null if the record has no such link. */
  path: string | null;
}

export function listRegistrations(commonDir: string): Registration[] {
  return listIfPresent(join(commonDir, "worktrees")).map((id) => readRegistration(commonDir, id));
}

export function readRegistration(commonDir: string, id: string): Registration {
  const gitDir = join(commonDir, "worktrees", id);
  const link = readTextIfPresent(join(gitDir, "gitdir"))?.trimEnd();
  return { gitDir, path: link ? dirname(resolve(gitDir, link)) : null };
}

/** Where a checkout's `.git` file points. Null if there is no such file, or `.git` is a folder. */
export function readGitLink(checkout: string): string | null {
  try {
    const link = /^gitdir: (.+)/.exec(readTextIfPresent(join(checkout, ".git")) ?? "")?.[1];
    return link ? canonical(resolve(checkout, link)) : null;
  } catch (error) {
    if (hasErrorCode(error, "EISDIR")) return null;
    throw error;
  }
}

/** Git for Windows hides a checkout's `.git` file, and Windows refuses to create over a hidden file. */
export function writeGitLink(checkout: string, text: string): void {
  const descriptor = openSync(join(checkout, ".git"), constants.O_WRONLY | constants.O_CREAT);
  try {
    writeFileSync(descriptor, text);
    ftruncateSync(descriptor, Buffer.byteLength(text));
  } finally {
    closeSync(descriptor);
  }
}
