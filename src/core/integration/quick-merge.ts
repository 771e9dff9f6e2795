import { isAbsolute } from "node:path";
import { isTrue, mayHaveHook, pathSetting, type GitSettings, type TreeChange } from "../git";
import type { Repository } from "../repository";
import { moveBranch, moveFiles } from "./move-files";
import { mergeMessage } from "./strategies";
import type { UpdateStep } from "./update-operation";
import { requireNoFilesInTheWay } from "./update-steps";

// `git merge` reads every file's times and the index several times over. Where it would do nothing
// but merge, the same commit is made in memory, and only the files that change are touched.

/** A clean merge whose result is known. */
export interface QuickMerge extends UpdateStep {
  label: string;
  name: string;
  isFastForward: boolean;
  changes: readonly TreeChange[];
}

const MERGE_HOOKS = ["pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-merge"];
/** Settings that make `git merge` do more, or something else. */
const MERGE_SETTINGS =
  /^(merge\.(log|branchdesc|renormalize|verifysignatures|renames|directoryrenames)|branch\..*\.mergeoptions|pull\.twohead|commit\.cleanup|filter\.(?!lfs\.).*)$/;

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

/** Leaves what `git merge` would: the commit, the files, ORIG_HEAD and the reflogs' entries. */
export async function mergeQuickly(repo: Repository, merge: QuickMerge): Promise<string> {
  const { path, name, label, intent, isFastForward, changes } = merge;
  const { branch, from, tip, tree } = intent;
  const git = repo.git.inCheckout(path);
  const message = mergeMessage(label, branch ?? name);
  const to = isFastForward
    ? tip
    : await git.text(["commit-tree", "-p", from, "-p", tip, "-m", message, tree]);
  requireNoFilesInTheWay(path, changes);
  await moveFiles(git, { from, to });
  const action = isFastForward ? "Fast-forward" : "Merge made by the 'ort' strategy.";
  await moveBranch(git, { branch, from, to, reason: `merge ${label}: ${action}` });
  return to;
}
