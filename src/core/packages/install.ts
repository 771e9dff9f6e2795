import { statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { noteSpareNeeded, requireRoom, wasSlowFor } from "../checkout";
import { readConfig } from "../config";
import type { Repository } from "../repository";
import { hasErrorCode, t, toWtaskError, type Controls } from "../shared";
import { deleteTree, exists, nextTick } from "../system";
import { ignoresScripts, keyOf, type Environment, type Job } from "./conditions";
import type { WriteTime } from "./copy";
import { findUnproven } from "./early-edits";
import { markPrograms, scriptSteps, type Step } from "./finish";
import { noteTaken } from "./give-back";
import { digestOfInputs, installInputs, readProject } from "./inputs";
import type { Install } from "./install-command";
import { keepInstall, type Finished } from "./keep";
import { adoptOwnBuilds } from "./own-builds";
import { describeBuildTools, hasRepeated } from "./repeats";
import { sortScripts } from "./scripts";
import { makeShelf, openDraft, readKept } from "./shelf";
import { surveyInstall } from "./survey";
import { claimCopy, moveIn, type Claimed } from "./take";
import { Unconfirmed, Unfit } from "./unfit";
import { readScriptRuns, watchScripts } from "./watch-scripts";

export interface InstallRequest {
  top: string;
  install: Install;
  /** All that the command would get. */
  environment: Environment;
  /** The names of the variables that are this checkout's own. */
  ownVariables: readonly string[];
  /** Keep the result even if the install was quick. */
  byHand?: boolean;
  /** The checkout is temporary, and nobody is told where it is. */
  isPrivate: boolean;
  /** Runs a step in the checkout, and throws if it fails. */
  run: (step: Step) => Promise<void>;
  /** Is told when the files were written that now lie in these folders. */
  onTaken: (folders: string[], spans: WriteTime[]) => void;
}

interface Attempt extends InstallRequest, Job {
  /** Where the result is kept, and where to work. */
  folder: string;
  draft: string;
}

/**
 * Gives a checkout what the install command would: a copy of an earlier result where that is the
 * same, and else the command's own, which is then kept. Only a failing step or a cancel throws.
 */
export async function providePackages(
  repo: Repository,
  request: InstallRequest,
  controls: Controls,
): Promise<void> {
  const { install, run } = request;
  const attempt = await orNull(repo, () => begin(repo, request));
  if (!attempt) return run({ line: install.line });
  try {
    const claimed = await orNull(repo, async () => {
      const kept = readKept(attempt.folder);
      return kept && claimCopy(attempt, kept, attempt.draft, controls.signal);
    });
    if (claimed && (await take(attempt, claimed, controls))) return;
    // The install may need the room.
    await deleteTree(join(attempt.draft, "copy"));
    await installAndKeep(repo, attempt, controls);
  } finally {
    await orNull(repo, () => deleteTree(attempt.draft));
  }
}

async function begin(repo: Repository, request: InstallRequest): Promise<Attempt | null> {
  if (readConfig(repo).spare === "never") return null;
  const job = { ...request, project: readProject(request.top, request.install) };
  // What is there may be edited, or linked. The package manager knows what to do with it.
  const key = job.project.outputs.some(exists) ? null : await keyOf(job);
  if (!key) return null;
  const shelf = await makeShelf(repo);
  if (statSync(shelf).dev !== statSync(job.top).dev) return null;
  return { ...job, folder: join(shelf, key), draft: openDraft(shelf) };
}

async function take(attempt: Attempt, claimed: Claimed, controls: Controls): Promise<boolean> {
  const { top, run, onTaken } = attempt;
  const { seal } = claimed.kept;
  for (const step of scriptSteps(attempt, seal, true)) await run(step);
  if (!(await moveIn(claimed, top))) return false;
  onTaken(seal.roots, claimed.spans);
  noteTaken(top, claimed);
  controls.onOutput?.(`${t("Reused the packages of an identical install.")}\n`);
  markPrograms(attempt, seal);
  for (const step of scriptSteps(attempt, seal, false)) await run(step);
  if (seal.partial || !adoptOwnBuilds(top, seal.builds)) await run({ line: attempt.install.line });
  // A script may have built some.
  markPrograms(attempt, seal);
  return true;
}

async function installAndKeep(
  repo: Repository,
  attempt: Attempt,
  { signal, onProgress }: Controls,
): Promise<void> {
  const { top, install, project, draft, folder, run, byHand } = attempt;
  const [main = ""] = project.outputs;
  const before = await orNull(repo, async () => ({
    env: install.tool === "uv" ? {} : watchScripts(draft, attempt, main),
    inputs: digestOfInputs(top, project),
    start: await nextTick(draft),
  }));
  await run({ line: install.line, env: before?.env });
  if (!before || exists(folder) || !exists(main)) return;

  await orNull(repo, async () => {
    const span = { start: before.start, end: await nextTick(draft) };
    const runs = readScriptRuns(draft);
    const wentUnseen =
      project.hasScripts && !runs.some(({ own }) => own) && !ignoresScripts(attempt);
    if (wentUnseen) throw new Unfit(install.line);
    if (installInputs(top, install) !== before.inputs) throw new Unfit(install.line);
    const roots = project.outputs.filter(exists);
    const scripts = sortScripts(runs, attempt, attempt.ownVariables);
    const installed = await surveyInstall(attempt, roots, { scripts, span }, signal);
    const wasSlow = wasSlowFor(installed.items.length, span.end - span.start);
    if (wasSlow) await noteSpareNeeded(repo);
    const isAuto = readConfig(repo).spare === "auto" && !byHand;
    if (isAuto && !wasSlow) return;
    requireRoom(dirname(folder), installed.bytes, isAuto);
    onProgress?.(t("Keeping these packages for the next worktree…"));
    const finished = { ...installed, roots, scripts, span };
    const unproven = await findUnproven(attempt, finished, draft, signal);
    if (scripts.failures.length > 0) Object.assign(finished.outside, describeBuildTools(attempt));
    requireRepeated(repo, attempt, finished, unproven);
    await keepInstall(attempt, finished, { draft, folder }, signal);
  });
}

/** A failure may be bad luck, and a file that nothing accounts for may be an edit. Not so twice. */
function requireRepeated(
  repo: Repository,
  { top, folder, isPrivate }: Attempt,
  { scripts }: Finished,
  unproven: [string, string][],
): void {
  const failures = scripts.failures
    .map(({ cwd, command, status }) => [relative(top, cwd), command, String(status)])
    .sort();
  const doubts = [failures, isPrivate ? [] : unproven].filter((it) => it.length > 0);
  const [first] = doubts.filter((it) => !hasRepeated(repo, [basename(folder), it]));
  if (first) throw new Unconfirmed(join(top, first[0]?.[0] ?? ""));
}

/** Saving time must never fail a setup. The event log says what stood in the way. */
async function orNull<T>(repo: Repository, work: () => Promise<T>): Promise<T | null> {
  try {
    return await work();
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) throw error;
    const cause =
      error instanceof Unconfirmed
        ? { unconfirmed: error.message }
        : error instanceof Unfit
          ? { unfit: error.message }
          : { error: toWtaskError(error).message };
    // Another process has kept the same packages.
    if (!hasErrorCode(error, "ENOTEMPTY")) repo.store.log("packages.passed_over", cause);
    return null;
  }
}
