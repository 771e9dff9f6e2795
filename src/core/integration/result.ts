import { join } from "node:path";
import {
  diffChanges,
  forkPoint,
  isTrue,
  readGitConfig,
  throwawayCommit,
  treeOf,
  trialMerge,
  trialPick,
  type Git,
  type TrialMerge,
} from "../git";
import { unlandedWork, type BranchTip } from "../merged";
import type { Repository } from "../repository";
import { runCommands, stepFailed, type Variables } from "../run";
import { prepareScratchCheckout } from "../setup";
import { failed, refused, t, type Controls, type WtaskError } from "../shared";
import { listIfPresent } from "../system";
import { commitSettings, homeOfTarget } from "./commit-settings";
import { explainingHooks, type FailedHook } from "./failed-hook";
import { fileList } from "./file-list";
import { checkLanding } from "./landing";
import { createScratchCheckout, markSetUp } from "./scratch-checkout";
import { buildResult, replaysCommits, type Recipe } from "./strategies";

export interface Job extends Recipe {
  /** Names its scratch checkout. */
  id: string;
  name: string;
  /** The worktree's folder. */
  path: string;
  tip: BranchTip;
  verify: readonly string[];
  /** The local target's commit, if that is not `onto`. */
  from?: string;
  /** The upstream whose commits `onto` has, and the local target lacks. */
  upstream?: { name: string; diverged: boolean };
}

/** Builds and verifies the target's next commit, away from the user's checkouts. Null if it would add nothing. */
export async function produceResult(
  repo: Repository,
  job: Job,
  controls: Controls,
): Promise<string | null> {
  const { strategy, target, onto, head } = job;
  const [fork, settings, unlanded] = await Promise.all([
    forkPoint(repo.git, head, [onto]),
    readSettings(repo, target),
    unlandedWork(repo, { ...job.tip, head }, [onto]),
  ]);
  const base = unlanded?.start ?? fork;
  const hasNoCommits = fork === head || (job.tip.foundations ?? []).includes(head);
  if (base === head && (strategy !== "merge" || hasNoCommits)) return null;
  const isMoved = base !== null && base !== fork;
  // A trial finds most obstacles before anything slow has started.
  const trial = await (isMoved
    ? trialPick(repo.git, { base, ours: onto, theirs: head })
    : trialMerge(repo.git, onto, head));
  if (!trial.clean && !replaysCommits(strategy)) throw conflict(job, trial.conflicts);
  if (trial.clean) {
    if (strategy !== "merge" && trial.tree === (await treeOf(repo.git, onto))) return null;
    await checkLanding(repo, { target, from: job.from ?? onto, to: trial.tree });
  }
  const isFastForward =
    fork === onto && !isMoved && strategy === "merge" && settings.mayFastForward;
  if (isFastForward && job.verify.length === 0) return head;

  controls.onProgress?.(t('Putting "{0}" on top of {1}…', job.name, target));
  const start = trial.clean ? await throwawayCommit(repo.git, trial.tree, [onto]) : onto;
  const path = await createScratchCheckout(
    repo,
    { id: job.id, commit: start, target, beside: job.path },
    controls,
  );
  const git = repo.git.inCheckout(path);
  const setUp = (): Promise<Variables> => {
    markSetUp(repo, job.id);
    return prepareScratchCheckout(repo, path, controls);
  };
  // Commit hooks need what setup installs, so it runs on the trial's files, before the commits.
  const needsSetup = job.verify.length > 0 || settings.hasHooks;
  const trialEnv = trial.clean && needsSetup ? await setUp() : undefined;

  const build = {
    ...job,
    settings: await commitSettings(repo, job),
    commits: unlanded?.commits ?? null,
    merged: isMoved ? start : null,
  };
  const conflicts = await explainingHooks(
    trialEnv ? git.withEnv(trialEnv) : git,
    (traced) => buildResult(traced, build, controls),
    (failure) => hookFailed(job, failure),
  );
  if (conflicts.length > 0) throw conflict(job, conflicts);
  const [result = "", tree = ""] = await git.lines(["rev-parse", "HEAD", "HEAD^{tree}"]);
  await requireNothingDropped(git, job, trial, tree);
  if (result === onto) return null;
  if (job.verify.length === 0) return result;

  // A hook may have edited files without committing them. Only what lands is verified.
  await git.run(["reset", "--hard", "--no-recurse-submodules", result]);
  const env = trialEnv && tree === trial.tree ? trialEnv : await setUp();
  const failure = await runCommands(repo, { commands: job.verify, cwd: path, env }, controls);
  if (!failure) return result;
  throw stepFailed(
    "verify_failed",
    t(
      'With "{0}" on top of {1}, "{2}" failed with exit code {3}. Nothing of it was merged.',
      job.name,
      target,
      failure.command,
      failure.exitCode,
    ),
    failure,
  );
}

/** What a merge commit itself changed, or a commit that git takes for copied, would be lost without a word. */
async function requireNothingDropped(
  git: Git,
  job: Job,
  trial: TrialMerge,
  tree: string,
): Promise<void> {
  if (!replaysCommits(job.strategy) || (trial.clean && tree === trial.tree)) return;
  const merges = await git.lines(["rev-list", "--merges", `${job.onto}..${job.head}`, "--"]);
  if (merges.length === 0 && !trial.clean) return;
  const undecided = new Set(trial.conflicts);
  const files = (await diffChanges(git, trial.tree, tree))
    .map(({ path }) => path)
    .filter((path) => !undecided.has(path));
  if (files.length === 0) return;
  const message =
    merges.length > 0
      ? t(
          'A merge commit in "{0}" has changes that copying its commits would leave out. Merge or squash it instead:\n{1}',
          job.name,
          fileList(files),
        )
      : t(
          'Copying the commits of "{0}" would leave out some of its changes. Merge or squash it instead:\n{1}',
          job.name,
          fileList(files),
        );
  throw refused(merges.length > 0 ? "merge_commits" : "changes_left_out", message, {
    details: { files },
  });
}

function hookFailed({ name }: Job, { hook, output }: FailedHook): WtaskError {
  const message = hook.endsWith("-msg")
    ? t(
        'Your {0} hook refused the commit message for "{1}", so nothing of it was merged. A squash takes the task\'s subject, and a rebase keeps your own messages. Change the subject or the strategy, and merge again.',
        hook,
        name,
      )
    : t(
        'Your {0} hook refused "{1}", so nothing of it was merged. Fix what it reports in the worktree, commit, and merge again. If it lacks a tool, add the installation to the setup commands.',
        hook,
        name,
      );
  return failed("hook_failed", `${message}\n${output}`.trim(), { details: { hook, output } });
}

function conflict({ name, target, upstream }: Job, files: string[]): WtaskError {
  const sources = upstream ? [...(upstream.diverged ? [target] : []), upstream.name] : [target];
  return failed(
    "integration_conflict",
    t(
      '"{0}" conflicts with {1}, so nothing of it was merged:\n{2}',
      name,
      sources.join(" + "),
      fileList(files),
    ),
    { details: { files, ...(upstream?.diverged && { upstream: upstream.name }) } },
  );
}

async function readSettings(
  repo: Repository,
  target: string,
): Promise<{ mayFastForward: boolean; hasHooks: boolean }> {
  const config = await readGitConfig(
    (await homeOfTarget(repo, target)).git,
    "^(merge\\.(ff|verifysignatures)|core\\.hookspath|hook\\..*)$",
  );
  const hooks = listIfPresent(join(repo.commonDir, "hooks")).filter(
    (it) => !it.endsWith(".sample"),
  );
  const fastForward = config.get("merge.ff") ?? "only";
  return {
    mayFastForward:
      (fastForward === "only" || isTrue(fastForward)) &&
      !isTrue(config.get("merge.verifysignatures")),
    hasHooks: hooks.length > 0 || [...config.keys()].some((key) => !key.startsWith("merge.")),
  };
}
