import { join } from "node:path";
import { exists, listIfPresent } from "../system";
import type { Git } from "./runner";

const MARKS = {
  "rebase-apply": "rebase",
  "rebase-merge": "rebase",
  MERGE_HEAD: "merge",
  BISECT_START: "bisect",
  NOTES_MERGE_WORKTREE: "notes merge",
};

/** A cherry-pick or a revert that stops leaves one of these, whatever stores the refs. */
const HINTS = ["CHERRY_PICK_HEAD", "REVERT_HEAD", "MERGE_MSG", "sequencer"];

/** The names in a git folder that come and go with a paused command. */
export const PAUSE_FILES = [...Object.keys(MARKS), ...HINTS];

/** The git command that is paused in this git folder, if any. Usually starts no process. */
export async function findPausedCommand(git: Git): Promise<string | null> {
  const names = new Set(listIfPresent(git.cwd));
  if (names.has("rebase-apply") && exists(join(git.cwd, "rebase-apply", "applying"))) return "am";
  const marked = Object.entries(MARKS).find(([name]) => names.has(name));
  if (marked) return marked[1];
  if (!HINTS.some((name) => names.has(name))) return null;
  // These two are refs, and under reftable no files.
  const [picking, reverting] = await git.lines(["cat-file", "--batch-check=%(objecttype)"], {
    input: "CHERRY_PICK_HEAD\nREVERT_HEAD\n",
  });
  if (reverting === "commit") return "revert";
  return picking === "commit" || names.has("sequencer") ? "cherry-pick" : null;
}
