import { shieldLinkedPackages } from "../checkout";
import { isUntrusted } from "../config";
import {
  diffChanges,
  findPausedCommand,
  Git,
  gitDirOf,
  requireHead,
  resolveCommit,
  trialMerge,
  trialPick,
  type TreeChange,
  type TrialMerge,
} from "../git";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import {
  failed,
  hasErrorCode,
  refused,
  shellWord,
  t,
  toWtaskError,
  WtaskError,
  type Controls,
} from "../shared";
import { explainingHooks, type FailedHook } from "./failed-hook";
import { fileList } from "./file-list";
import { mergeChange } from "./from-start";
import { requireNothingHidden } from "./hidden-content";
import { requireRoomForUpdate } from "./left-out";
import { conflictsOf, mergeMessage, NO_HOOKS, rebase, runner } from "./strategies";
import type { UncommittedChoice } from "./uncommitted";
import type { UpdateEnd, UpdateIntent, UpdateStep } from "./update-intent";
import { movedOn, settleFailed } from "./update-operation";
import type { UpdateSource } from "./update-source";
import { filesWrittenBy } from "./update-writes";
import { filesInTheWay } from "./working-files";

/** An update that has been checked and tried out, and has not yet changed anything. */
export interface Prepared extends UpdateStep {
  worktree: Worktree;
  source: UpdateSource;
  trial: TrialMerge;
}

export function stepOf(
  worktree: Worktree,
  fields: Pick<UpdateIntent, "run" | "tip" | "tree" | "how" | "target">,
): UpdateStep {
  const { path, branch, stands_on } = worktree;
  return { path, intent: { ...fields, branch, from: requireHead(worktree), stands_on } };
}

/** Merges without touching a file. In the worktree, so that its attributes choose the merge drivers. */
export async function tryUpdate(
  repo: Repository,
  worktree: Worktree,
  source: UpdateSource,
  { run, target }: Pick<UpdateIntent, "run" | "target">,
): Promise<Prepared> {
  const { head, tip, start, rebase } = source.plan;
  const git = repo.git.inCheckout(worktree.path);
  // Under these names, conflict markers read as git's own merge writes them.
  const trial = await (start
    ? trialPick(git, { base: start, ours: head, theirs: tip })
    : trialMerge(git, "HEAD", source.ref));
  const how = rebase ? "rebase" : "merge";
  return {
    ...stepOf(worktree, { run, target, tip, tree: trial.tree, how }),
    worktree,
    source,
    trial,
  };
}

/** Refuses an update that would overwrite what no commit holds. */
export async function requireNothingLost(
  repo: Repository,
  { worktree, source: { plan, label }, trial }: Prepared,
  { leaveUncommitted, leaveUncommittedIn, onlyClean }: UncommittedChoice & { onlyClean?: boolean },
): Promise<void> {
  const git = repo.git.inCheckout(worktree.path);
  if (onlyClean && !trial.clean) throw wouldConflict(worktree.name, label, trial.conflicts);
  if (leaveUncommitted || leaveUncommittedIn?.includes(worktree.path))
    await requireRoomForUpdate(repo, worktree, plan);
  requireNoFilesInTheWay(worktree.path, await diffChanges(git, plan.head, trial.tree));
  if (plan.rebase)
    requireNoFilesInTheWay(worktree.path, await diffChanges(git, plan.head, plan.tip));
  await requireNothingHidden(git, () => filesWrittenBy(repo, plan));
}

/** Git itself would overwrite an ignored file without a word. */
export function requireNoFilesInTheWay(path: string, changes: readonly TreeChange[]): void {
  const files = filesInTheWay(path, changes);
  if (files.length === 0) return;
  throw refused(
    "files_in_the_way",
    t("Updating would overwrite these files in {0}. Move them first:\n{1}", path, fileList(files)),
    { details: { files, path } },
  );
}

function wouldConflict(name: string, source: string, files: string[]): WtaskError {
  return refused(
    "update_conflict",
    t('"{0}" conflicts with {1}:\n{2}', name, source, fileList(files)),
    {
      hint: `To resolve that: wtask update ${shellWord(name)}`,
      details: { files },
    },
  );
}

/** How an operation went. Without `end`, it is left for `doctor --fix`. */
export interface Attempt {
  end: UpdateEnd | null;
  files: string[];
  error: WtaskError | null;
}

/** Runs the work of an operation that has begun. If that fails, the worktree is put back. */
export async function attempt(
  repo: Repository,
  key: string,
  step: UpdateStep,
  work: () => Promise<Attempt>,
): Promise<Attempt> {
  try {
    return await work();
  } catch (error) {
    return settleFailed(repo, key, step).then(
      (end) => ({ end, files: [], error: toWtaskError(error) }),
      (stuck: unknown) => ({ end: null, files: [], error: toWtaskError(stuck) }),
    );
  }
}

export function carryOut(
  repo: Repository,
  key: string,
  prepared: Prepared,
  { onlyClean }: { onlyClean?: boolean },
  controls: Controls,
): Promise<Attempt> {
  const { worktree, source, intent } = prepared;
  const git = repo.git.inCheckout(worktree.path);
  const ended = (outcome: UpdateEnd["outcome"], commit: string | null = null): UpdateEnd => ({
    key,
    intent,
    outcome,
    commit,
  });
  const stopped = (error: WtaskError): Attempt => ({ end: ended("unchanged"), files: [], error });
  return attempt(repo, key, prepared, async () => {
    // Among many, its turn may come much later.
    if ((await resolveCommit(git, "HEAD")) !== intent.from) return stopped(movedOn(worktree.name));
    let files: string[];
    try {
      files = await bringIn(repo, prepared, controls);
    } catch (error) {
      if (onlyClean || !hasErrorCode(error, "hook_failed")) throw error;
      // The user can mend what the hook reports, and finish the merge.
      const isPaused = await findPausedCommand(git.inGitDir(gitDirOf(worktree.path)));
      if (!isPaused) throw error;
      return { end: ended("conflicts"), files: [], error: toWtaskError(error) };
    }
    if (files.length > 0 && onlyClean) {
      // One commit can conflict although the whole does not.
      await git.run([intent.how, "--abort"], { timeoutMs: null });
      return stopped(wouldConflict(worktree.name, source.label, files));
    }
    if (files.length > 0) return { end: ended("conflicts"), files, error: null };
    await source.done();
    return { end: ended("updated", await resolveCommit(git, "HEAD")), files, error: null };
  });
}

/** Runs git's own merge or rebase, with the user's hooks and signing. Returns the files in conflict. */
async function bringIn(
  repo: Repository,
  { worktree, source }: Prepared,
  { onOutput }: Controls,
): Promise<string[]> {
  const { name, path, branch } = worktree;
  const { ref, label, plan, commits } = source;
  const git = repo.git.inCheckout(path);
  const message = mergeMessage(label, branch ?? name);
  // Hooks in the checkout may be a stranger's, or come with the update.
  const settings = isUntrusted(worktree) || source.isUntrusted ? NO_HOOKS : [];
  const work = (traced: Git): Promise<unknown> => {
    // Stopped halfway, git would leave the user's own files in between, so it is not cancelled.
    const run = runner(traced, settings, { onOutput });
    if (plan.rebase) return rebase(git, run, ref, commits);
    if (!plan.start)
      return run(["merge", "--ff", "--no-edit", "--no-autostash", "-m", message, ref]);
    const change = { from: plan.start, to: plan.tip };
    return mergeChange(git, run, { other: ref, change, message, options: ["--no-ff"] });
  };
  shieldLinkedPackages(repo, path);
  await source.begin();
  return conflictsOf(git, () => explainingHooks(git, work, (failure) => hookFailed(name, failure)));
}

function hookFailed(name: string, { hook, output }: FailedHook): WtaskError {
  const message = t(
    'Your {0} hook stopped the update of "{1}". Fix what it reports. If a merge or rebase is left unfinished there, finish or abort it.',
    hook,
    name,
  );
  return failed("hook_failed", `${message}\n${output}`.trim(), { details: { hook, output } });
}
