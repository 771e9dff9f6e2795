import { rmSync } from "node:fs";
import { join } from "node:path";
import { findPausedCommand } from "../../git/paused";
import { listRefs } from "../../git/refs";
import type { Git } from "../../git/runner";
import { listIfPresent, readTextIfPresent } from "../../shared/files";
import { t } from "../../shared/text";
import { nulTerminated, rawFields, toText, type RawPath } from "../disk/raw-path";
import { OWN_REFS } from "../verdict/git-state";
import { STATE_REFS } from "./objects";
import { isComplete, type Rewrite } from "./rewrite";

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

  const staged = await moveIndex(git, hasOldHistory ? from : null, to).catch(async () => {
    // A sparse index cannot be read without its trees.
    rmSync(join(git.cwd, "index"), { force: true });
    await git.run(["read-tree", to]);
    return [t("What was staged is no longer staged.")];
  });
  lost.push(...staged);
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

/** Keeps what was staged. Without the old commit, that is whatever differs and is still there. */
async function moveIndex(git: Git, from: string | null, to: string): Promise<string[]> {
  const fields = async (...args: string[]): Promise<RawPath[]> =>
    rawFields((await git.run(args)).stdout);
  const differing = async (commit: string): Promise<Set<RawPath>> =>
    new Set(await fields("diff-index", "--cached", "--name-only", "-z", commit, "--"));
  const pathOf = (line: RawPath): RawPath => line.slice(line.indexOf("\t") + 1);

  const [paths, staged] = [await differing(to), from ? await differing(from) : null];
  const old = (await fields("ls-files", "--stage", "-z")).filter((it) => paths.has(pathOf(it)));
  const blobs = old.filter((line) => !line.startsWith("160000"));
  const kinds = await git.lines(["cat-file", "--batch-check=%(objecttype)"], {
    input: blobs.map((line) => `${line.split(" ")[1] ?? ""}\n`).join(""),
  });
  const gone = new Set(blobs.filter((_, index) => kinds[index] !== "blob").map(pathOf));
  const stays = (path: RawPath): boolean => !gone.has(path) && (staged?.has(path) ?? true);
  const rewritten = (await fields("ls-tree", "-r", "-z", "--full-tree", to)).filter(
    (line) => paths.has(pathOf(line)) && !stays(pathOf(line)),
  );
  // Entering even an unchanged path anew makes the index forget the old trees above it.
  const cleared = [...paths].map((path) => `0 ${"0".repeat(to.length)}\t${path}`);
  await git.run(["update-index", "-z", "--index-info"], {
    input: nulTerminated([...cleared, ...old.filter((it) => stays(pathOf(it))), ...rewritten]),
  });
  await git.run(["update-index", "--clear-resolve-undo"]);
  return [...gone]
    .filter((path) => staged?.has(path))
    .map((path) => t("The staged version of {0} is gone.", toText(path)));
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
