import { shieldLinkedPackages } from "../checkout";
import { diffChanges, forkPoint, requireHead, shortRefName, type Git } from "../git";
import { unlandedWork } from "../merged";
import { describeWorktree, locateUsable, requireLinked } from "../model";
import type { Repository } from "../repository";
import { failed, refused, t, type Controls, type WtaskError } from "../shared";
import { explainingHooks, type FailedHook } from "./failed-hook";
import { fileList } from "./file-list";
import { mergeChange } from "./from-start";
import { requireNothingHidden } from "./hidden-content";
import { requireRoomForUpdate } from "./left-out";
import { refsOfTarget } from "./review";
import { conflictsOf, mergeMessage, rebase, runner } from "./strategies";
import { noTarget } from "./target-branch";
import { requireNothingPaused, settleUncommitted, type UncommittedChoice } from "./uncommitted";
import { filesWrittenBy } from "./update-writes";
import { filesInTheWay } from "./working-files";

export interface UpdateOptions extends UncommittedChoice {
  rebase?: boolean;
  /** Another branch than the worktree's target. */
  from?: string;
}

export interface Update {
  name: string;
  path: string;
  target: string;
  outcome: "up_to_date" | "updated" | "conflicts";
  /** The files in conflict. The merge or rebase waits in the worktree until they are resolved. */
  files: string[];
}

/** Merges the target into a worktree, or rebases it onto the target, in its own folder. */
export async function updateFromTarget(
  repo: Repository,
  wanted: string,
  options: UpdateOptions = {},
  controls: Controls = {},
): Promise<Update> {
  const worktree = await describeWorktree(repo, requireLinked(await locateUsable(repo, wanted)));
  const { name, path, branch, task_id } = worktree;
  const target = options.from ?? worktree.target;
  const [tip] = await refsOfTarget(repo, target);
  if (!target || !tip) throw noTarget(name, target);
  const update = { name, path, target, files: [] };
  // In a paused rebase, HEAD already has the target.
  await requireNothingPaused(repo, worktree);
  const fork = await forkPoint(repo.git, requireHead(worktree), [tip.commit]);
  if (fork === tip.commit) {
    return { ...update, outcome: "up_to_date" };
  }

  shieldLinkedPackages(repo, path);
  await settleUncommitted(repo, [worktree], options, controls);
  const git = repo.git.inCheckout(path);
  const head = await git.text(["rev-parse", "HEAD"]);
  const unlanded = await unlandedWork(repo, { ...worktree, head }, [tip.commit]);
  const start = unlanded && unlanded.start !== fork ? unlanded.start : null;
  const plan = { head, tip: tip.commit, start, rebase: options.rebase ?? false };
  if (options.leaveUncommitted) await requireRoomForUpdate(repo, worktree, plan);
  // Git itself would overwrite an ignored file without a word.
  const obstacles = filesInTheWay(path, await diffChanges(git, "HEAD", tip.commit));
  if (obstacles.length > 0) {
    throw refused(
      "files_in_the_way",
      t(
        "Updating would overwrite these files in {0}. Move them first:\n{1}",
        path,
        fileList(obstacles),
      ),
      { details: { files: obstacles, path } },
    );
  }
  await requireNothingHidden(git, () => filesWrittenBy(repo, plan));

  const message = mergeMessage(shortRefName(tip.name), branch ?? name);
  const bringIn = (traced: Git): Promise<unknown> => {
    // Stopped halfway, git would leave the user's own files in between, so it is not cancelled.
    const run = runner(traced, [], { onOutput: controls.onOutput });
    if (plan.rebase) return rebase(git, run, tip.name, unlanded?.commits ?? null);
    if (!start)
      return run(["merge", "--ff", "--no-edit", "--no-autostash", "-m", message, tip.name]);
    const change = { from: start, to: tip.commit };
    return mergeChange(git, run, { other: tip.name, change, message, options: ["--no-ff"] });
  };
  const files = await conflictsOf(git, () =>
    explainingHooks(git, bringIn, (failure) => hookFailed(name, failure)),
  );
  const outcome = files.length > 0 ? "conflicts" : "updated";
  repo.store.log("worktree.update", { worktree: name, task_id, target, outcome });
  return { ...update, outcome, files };
}

function hookFailed(name: string, { hook, output }: FailedHook): WtaskError {
  const message = t(
    'Your {0} hook stopped the update of "{1}". Fix what it reports. If a merge or rebase is left unfinished there, finish or abort it.',
    hook,
    name,
  );
  return failed("hook_failed", `${message}\n${output}`.trim(), { details: { hook, output } });
}
