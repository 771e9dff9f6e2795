import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { ifPresent } from "../system";
import { isTrue } from "./config";
import type { TreeChange } from "./diff-changes";
import type { Git } from "./runner";
import { isSparse, type GitSettings } from "./settings";

// `git read-tree` unpacks and hashes every folder of the commit, however few files change.
// `git apply --index` takes the same lock and checks each file in the same way, but visits no other.

const FILE_MODES = ["000000", "100644", "100755"];

/** Whether the change is to an ordinary file that has no say in how others are written. */
export function isReplaceable({ path, before, after }: TreeChange): boolean {
  return (
    [before, after].every(({ mode }) => FILE_MODES.includes(mode)) &&
    !/\ufffd|\.gitattributes$/i.test(path)
  );
}

/** `git apply` would drop a file's skip-worktree flag. An index of version 2 has none. */
export function skipsNoFiles(gitDir: string, settings: GitSettings): boolean {
  if (isSparse(settings) || isTrue(settings.values.get("core.splitindex"))) return false;
  const file = ifPresent(() => openSync(join(gitDir, "index"), "r"));
  if (file === null) return false;
  try {
    const header = Buffer.alloc(8);
    readSync(file, header);
    return header.readUInt32BE(4) === 2;
  } finally {
    closeSync(file);
  }
}

/**
 * Makes the changes to a checkout's files and index. False, with nothing changed, if a file or its
 * entry is not as the change found it, or only its times are out of date.
 */
export async function replaceFiles(git: Git, changes: readonly TreeChange[]): Promise<boolean> {
  if (changes.length === 0) return true;
  const { exitCode } = await git.run(["apply", "--index", "--whitespace=nowarn"], {
    input: changes.map(patchOf).join(""),
    expect: [0, 1],
    timeoutMs: null,
  });
  return exitCode === 0;
}

/** A binary patch needs no content where git has both blobs, and fits no other blob. */
function patchOf({ status, path, before, after }: TreeChange): string {
  const name = path.replace(/["\\]|[^ -\uffff]/g, (it) => `\\${octal(it)}`);
  const modes =
    status === "added"
      ? `new file mode ${after.mode}`
      : status === "deleted"
        ? `deleted file mode ${before.mode}`
        : `old mode ${before.mode}\nnew mode ${after.mode}`;
  const content = `index ${before.id}..${after.id}\nBinary files a and b differ`;
  return `diff --git "a/${name}" "b/${name}"\n${modes}\n${content}\n`;
}

function octal(character: string): string {
  return character.charCodeAt(0).toString(8).padStart(3, "0");
}
