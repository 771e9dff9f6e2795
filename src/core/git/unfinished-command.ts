import { join } from "node:path";
import { exists } from "../shared/files";
import type { Git } from "./runner";

const MARKER_FILES = ["MERGE_HEAD", "rebase-merge", "rebase-apply", "sequencer", "BISECT_LOG"];
/** Under reftable these are no files. */
const MARKER_REFS = ["CHERRY_PICK_HEAD", "REVERT_HEAD"];

/** Whether a merge, rebase, cherry-pick, revert, `am` or bisect waits in this checkout. */
export async function hasUnfinishedCommand(git: Git, gitDir: string): Promise<boolean> {
  if (MARKER_FILES.some((name) => exists(join(gitDir, name)))) return true;
  const input = `${MARKER_REFS.join("\n")}\n`;
  const answers = await git.lines(["cat-file", "--batch-check=%(objecttype)"], { input });
  return answers.includes("commit");
}
