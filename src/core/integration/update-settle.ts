import { join } from "node:path";
import {
  conflictedPaths,
  contains,
  findPausedCommand,
  Git,
  gitDirOf,
  readStatus,
  resolveCommit,
  trialPick,
} from "../git";
import type { Repository } from "../repository";
import { readTextIfPresent } from "../system";
import { takeBackIn } from "./move-files";
import type { UpdateEnd, UpdateIntent } from "./update-intent";

/** Leaves a worktree in which git was cut short updated, stopped at its conflicts, or as it was. */
export async function settleUpdate(
  repo: Repository,
  path: string,
  intent: UpdateIntent,
): Promise<UpdateEnd["outcome"]> {
  const { branch, from, tip, tree, how } = intent;
  const git = repo.git.inCheckout(path);
  const paused = await findPausedCommand(git.inGitDir(gitDirOf(path)));
  const unmerged = await git.text(["ls-files", "--unmerged", "--resolve-undo"]);
  // Somebody may be resolving them by now.
  if (paused && unmerged !== "") return "conflicts";
  if (paused === "rebase" && how === "rebase") return settleRebase(repo, path, intent);

  const head = await git.text(["rev-parse", "HEAD"]);
  const now = branch ? await resolveCommit(git, `refs/heads/${branch}`) : head;
  const isDone =
    now !== null &&
    now !== from &&
    (await contains(git, now, tip)) &&
    (how !== "undo" || !(await contains(git, now, from)));
  if (!isDone && (await hasObject(git, tree))) {
    // Conflicts without a merge to abort.
    const files = conflictedPaths(await readStatus(git));
    if (files.length > 0)
      await git.run(["--literal-pathspecs", "reset", "--quiet", "HEAD", "--", ...files]);
    await takeBackIn(repo, { path, head }, { from, to: tree });
  }
  if (how === "merge" && (!paused || paused === "merge")) await git.run(["merge", "--quit"]);
  return isDone ? "updated" : "unchanged";
}

/** A rebase checks the tip out, makes each commit again, and moves the branch last. */
async function settleRebase(
  repo: Repository,
  path: string,
  { branch, from, tip, tree }: UpdateIntent,
): Promise<UpdateEnd["outcome"]> {
  const git = repo.git.inCheckout(path);
  const head = await git.text(["rev-parse", "HEAD"]);
  const ref = branch && `refs/heads/${branch}`;
  const isDone = ref !== null && head !== from && (await resolveCommit(git, ref)) === head;
  if (!isDone) {
    const latest = await git.text([
      "log",
      "--walk-reflogs",
      "-1",
      "--no-show-signature",
      "--format=%gs",
      "HEAD",
      "--",
    ]);
    // The user has gone on with it.
    if (head !== from && latest.startsWith("commit")) return "conflicts";
    for (const to of new Set([...(await pickUnderWay(git, head)), head, tip, tree])) {
      if (await hasObject(git, to)) await takeBackIn(repo, { path, head: from }, { from, to });
    }
  }
  await git.run(ref ? ["symbolic-ref", "HEAD", ref] : ["update-ref", "--no-deref", "HEAD", from]);
  // Unlike --abort, this takes a state that is half written, and overwrites no edit.
  await git.run(["rebase", "--quit"]);
  await git.run(["update-ref", "-d", "CHERRY_PICK_HEAD"]);
  await git.run(["merge", "--quit"]);
  return isDone ? "updated" : "unchanged";
}

/** The content that the rebase was writing. */
async function pickUnderWay(git: Git, head: string): Promise<string[]> {
  const done = readTextIfPresent(join(gitDirOf(git.cwd), "rebase-merge", "done")) ?? "";
  const pick = /^pick (\w+) .*\n$/.exec(
    done.slice(done.lastIndexOf("\n", done.length - 2) + 1),
  )?.[1];
  if (!pick) return [];
  return [(await trialPick(git, { base: `${pick}^`, ours: head, theirs: pick })).tree];
}

/** Git may have collected a result that no ref ever held. */
async function hasObject(git: Git, id: string): Promise<boolean> {
  return (await git.run(["cat-file", "-e", id], { expect: [0, 1] })).exitCode === 0;
}
