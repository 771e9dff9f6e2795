import { writeFileSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import type { LimitFunction } from "p-limit";
import {
  Git,
  gitDirOf,
  isTrue,
  mayHaveHook,
  pathSetting,
  type GitSettings,
  type TreeChange,
} from "../git";
import type { Repository } from "../repository";
import { toWtaskError, WtaskError } from "../shared";
import { inScratchFolder } from "../system";
import { moveBranch, moveFiles } from "./move-files";
import { mergeMessage } from "./strategies";
import type { UpdateStep } from "./update-intent";
import { requireNoFilesInTheWay } from "./update-steps";

// `git merge` reads every file's times and the index several times over. Where it would do nothing
// but merge, the same commit is made in memory, and only the files that change are touched.

/** A clean merge whose result is known. */
export interface QuickMerge extends UpdateStep {
  label: string;
  name: string;
  isFastForward: boolean;
  changes: readonly TreeChange[];
  /** What `areFewAndUnedited` said of them. */
  areFew: boolean;
}

const MERGE_HOOKS = [
  "pre-merge-commit",
  "prepare-commit-msg",
  "commit-msg",
  "post-merge",
  "reference-transaction",
];
/** Settings that make `git merge` do more, or something else. */
const MERGE_SETTINGS =
  /^(merge\.(log|branchdesc|renormalize|verifysignatures|renames|directoryrenames)|branch\..*\.mergeoptions|pull\.twohead|commit\.cleanup|i18n\.commitencoding|filter\.(?!lfs\.).*)$/;

/** Whether a merge under these settings runs no hook, signs nothing and is git's usual one. */
export function mergesPlainly(settings: GitSettings): boolean {
  const { values } = settings;
  return (
    // The merge itself may bring hooks into a folder of the checkout.
    (!values.has("core.hookspath") || isAbsolute(pathSetting(values, "core.hookspath") ?? "")) &&
    !MERGE_HOOKS.some((name) => mayHaveHook(settings, name)) &&
    !isTrue(values.get("commit.gpgsign")) &&
    ![...values.keys()].some((key) => MERGE_SETTINGS.test(key))
  );
}

/**
 * Leaves what `git merge` would: the commit, the files, ORIG_HEAD and the reflogs' entries. `git`
 * has the settings of each. Gives each one's commit, or its failure.
 */
export async function mergeQuickly(
  repo: Repository,
  git: Git,
  merges: readonly QuickMerge[],
  limit: LimitFunction,
): Promise<Map<QuickMerge, string | WtaskError>> {
  const results = new Map<QuickMerge, string | WtaskError>();
  const real = merges.filter(({ isFastForward }) => !isFastForward);
  const commits = await writeCommits(git, real);
  const moved = await limit.map(merges, async (merge) => {
    const { path, changes, intent, label, isFastForward, areFew } = merge;
    const action = isFastForward ? "Fast-forward" : "Merge made by the 'ort' strategy.";
    const to = commits[real.indexOf(merge)] ?? intent.tip;
    const move = {
      branch: intent.branch,
      from: intent.from,
      to,
      reason: `merge ${label}: ${action}`,
    };
    try {
      requireNoFilesInTheWay(path, changes);
      await moveFiles(repo.git.inCheckout(path), move, areFew ? changes : undefined);
      results.set(merge, to);
      return { ...move, merge };
    } catch (error) {
      results.set(merge, toWtaskError(error));
      return [];
    }
  });
  for (const reason of new Set(moved.flat().map((it) => it.reason))) {
    const moves = moved.flat().filter((it) => it.reason === reason);
    const input = moves.map(({ merge, from, to }) => {
      const own = `worktrees/${basename(gitDirOf(merge.path))}`;
      return `update ${own}/HEAD ${to} ${from}\nupdate ${own}/ORIG_HEAD ${from}\n`;
    });
    // All or none. If one has moved meanwhile, each is tried alone.
    const together = await git.run(["update-ref", "-m", reason, "--stdin"], {
      input: input.join(""),
      expect: [0, 128],
    });
    for (const move of together.exitCode === 0 ? [] : moves) {
      await moveBranch(repo.git.inCheckout(move.merge.path), move).catch((error: unknown) => {
        results.set(move.merge, toWtaskError(error));
      });
    }
  }
  return results;
}

/** `git commit-tree` would take a process for each. */
async function writeCommits(git: Git, merges: readonly QuickMerge[]): Promise<string[]> {
  if (merges.length === 0) return [];
  const [author, committer] = await Promise.all([
    git.text(["var", "GIT_AUTHOR_IDENT"]),
    git.text(["var", "GIT_COMMITTER_IDENT"]),
  ]);
  return inScratchFolder((folder) => {
    const files = merges.map(({ name, label, intent: { branch, from, tip, tree } }, index) => {
      const head = [
        `tree ${tree}`,
        `parent ${from}`,
        `parent ${tip}`,
        `author ${author}`,
        `committer ${committer}`,
      ];
      const file = join(folder, String(index));
      writeFileSync(file, `${head.join("\n")}\n\n${mergeMessage(label, branch ?? name)}\n`);
      return `${file}\n`;
    });
    const options = ["-t", "commit", "-w", "--no-filters", "--stdin-paths"];
    return git.lines(["hash-object", ...options], { input: files.join("") });
  });
}
