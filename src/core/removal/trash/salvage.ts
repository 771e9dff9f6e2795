import { rmSync } from "node:fs";
import { join } from "node:path";
import { findPausedCommand, listRefs, type Git } from "../../git";
import { t } from "../../shared";
import { listIfPresent, readTextIfPresent } from "../../system";
import { OWN_REFS } from "../verdict/git-state";
import { STATE_REFS } from "./objects";
import { isComplete, type Rewrite } from "./rewrite";
import { moveIndex } from "./salvage-index";

const PAUSED_STATE = /^(rebase-(merge|apply)|sequencer|(NOTES_)?MERGE_.*|BISECT_.*)$/;
const AUTOSTASHES = ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"];

/**
 * Moves git's record of a worktree onto rewritten history, and rids it of all that names a missing
 * object: one such name makes `git gc` fail in the whole repository. Returns what was lost.
 */
export async function salvageRecord(git: Git, rewrite: Rewrite): Promise<string[]> {
  const { from, to, followed } = rewrite;
  const lost = [
    followed
      ? t("Its history was rewritten while it was in the trash. It is now at {0}.", to)
      : t("Git no longer has its last commit, {0}. It is now at {1}.", from, to),
  ];
  const { exitCode } = await git.run(["symbolic-ref", "--quiet", "HEAD"], { expect: [0, 1] });
  if (exitCode === 1) await git.run(["update-ref", "--no-deref", "HEAD", to]);
  const hasOldHistory = await isComplete(git, from);

  lost.push(...(await moveIndex(git, hasOldHistory ? from : null, to)));
  for (const { name, commit } of await listRefs(git, ...OWN_REFS)) {
    if (await isComplete(git, commit)) continue;
    await git.run(["update-ref", "--no-deref", "-d", name]);
    lost.push(t("The ref {0} is gone with the old history. It was at {1}.", name, commit));
  }
  if (!hasOldHistory) lost.push(...(await endPausedCommand(git)));
  const keepAge = ["--expire=never", "--expire-unreachable=never"];
  await git.run(["reflog", "expire", "--stale-fix", ...keepAge, "HEAD"], { expect: [0, 255] });
  return lost;
}

async function endPausedCommand(git: Git): Promise<string[]> {
  const paused = await findPausedCommand(git);
  const stash = AUTOSTASHES.map((file) => readTextIfPresent(join(git.cwd, file))).find(Boolean);
  for (const name of listIfPresent(git.cwd).filter((it) => PAUSED_STATE.test(it))) {
    rmSync(join(git.cwd, name), { recursive: true });
  }
  await git.run(["update-ref", "--no-deref", "--stdin"], {
    input: STATE_REFS.map((name) => `delete ${name}\n`).join(""),
  });
  return [
    ...(paused ? [t("The paused git {0} cannot go on without the old history.", paused)] : []),
    ...(stash ? [t("To get a file that it had stashed: git show {0}:PATH", stash.trim())] : []),
  ];
}
