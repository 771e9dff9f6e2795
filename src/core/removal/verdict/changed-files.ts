import { join } from "node:path";
import { findFilteredEdits, findFlaggedEdits, readStatus, type Git } from "../../git";
import { exists, listIfPresent, statOf, toRaw, toText } from "../../system";
import type { FileRisk } from "./finding";
import { sortIgnored, type IgnoredRules, type SortedIgnored } from "./ignored";
import { readTracked } from "./tracked";

/** Paths from the worktree's top. */
export type FileScan = Record<FileRisk, string[]> &
  SortedIgnored & {
    /** The submodules that are checked out, nested ones too. */
    submodules: string[];
  };

export function emptyScan(): FileScan {
  return {
    changed: [],
    untracked: [],
    hidden: [],
    ignored: [],
    unreadable: [],
    nested_repository: [],
    submodule: [],
    output: [],
    disposable: [],
    disposableFiles: [],
    unknownFolders: [],
    submodules: [],
  };
}

/** Sorts every file of a checkout and its submodules. Only `git status` reads the whole tree. */
export async function scanFiles(git: Git, rules: IgnoredRules): Promise<FileScan> {
  const scan = emptyScan();
  await scanCheckout(git.inCheckout(rules.top), "", rules, scan);
  return scan;
}

async function scanCheckout(
  git: Git,
  prefix: string,
  rules: IgnoredRules,
  scan: FileScan,
): Promise<void> {
  const report = (kind: FileRisk, path: string): void => {
    scan[prefix === "" ? kind : "submodule"].push(prefix + path);
  };

  const scanIndex = async (): Promise<{ folders: Set<string>; hidden: string[] }> => {
    const { flagged, submodules, folders } = await readTracked(git);
    // Git passes over a repository made in a folder that has tracked files.
    const top = toRaw(git.cwd);
    for (const folder of folders) {
      if (statOf(`${top}/${folder}/.git`)) report("nested_repository", `${toText(folder)}/.git/`);
    }
    for (const path of new Set(submodules)) {
      const folder = join(git.cwd, toText(path));
      if (exists(join(folder, ".git"))) {
        scan.submodules.push(prefix + toText(path));
        await scanCheckout(git.inCheckout(folder), `${prefix}${toText(path)}/`, rules, scan);
      } else if (statOf(`${top}/${path}`) && !isEmptyFolder(folder)) {
        scan.submodule.push(`${prefix}${toText(path)}/`);
      }
    }
    return { folders, hidden: await findFlaggedEdits(git, flagged) };
  };

  const [status, { folders, hidden }, filtered] = await Promise.all([
    readStatus(git, { ignored: true, unreadable: true }),
    scanIndex(),
    findFilteredEdits(git),
  ]);

  const ignored: string[] = [];
  for (const { kind, path } of status) {
    if (kind === "ignored") ignored.push(path);
    else if (kind === "unreadable") scan.unreadable.push(prefix + path);
    else if (kind !== "untracked") report("changed", path);
    else report(path.endsWith("/") ? "nested_repository" : "untracked", path);
  }
  const shown = new Set(status.map(({ path }) => path));
  for (const path of [...hidden, ...filtered].map(toText)) {
    if (!shown.has(path)) report("hidden", path);
  }
  await sortIgnored(rules, { git, prefix, ignored, trackedFolders: folders }, scan);
}

/** A folder whose name did not survive decoding cannot be listed, and is not taken for empty. */
function isEmptyFolder(folder: string): boolean {
  return exists(folder) && listIfPresent(folder).length === 0;
}
