import { connect, PROGRAMS, requireRemotes, usableRemotes, type Remotes } from "../hosts";
import { get, list, type Worktree } from "../model";
import { spawnCli, type Repository } from "../repository";
import { hasErrorCode, now, t, toWtaskError, type Controls } from "../shared";
import {
  answerKey,
  changeHostAnswers,
  readHostAnswers,
  type HostAnswers,
  type PullRequestState,
} from "../store";
import { findProgram } from "../system";
import { askAbout, pushedWorktrees, type PushedWorktree } from "./pushed";
import { recordMerged } from "./record-merged";

const SECONDS_BETWEEN_REQUESTS = 60;

/**
 * Asks the host about the pushed worktrees, unless any process has done so within a minute.
 * A failure is stored as `pr_unknown`, beside the last answer. Only a cancel throws.
 */
export async function refresh(repo: Repository, controls: Controls = {}): Promise<void> {
  try {
    const remotes = await usableRemotes(repo);
    if (!remotes) return;
    if (isTime(readHostAnswers(repo.store))) await askHost(repo, remotes, controls);
    await recordMerged(repo, remotes, controls);
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) throw error;
    repo.warn(t("The pull requests could not be checked: {0}", toWtaskError(error).message));
  }
}

/** One worktree after a refresh. Unlike that, it says why the host cannot be asked at all. */
export async function current(
  repo: Repository,
  name: string,
  controls: Controls = {},
): Promise<Worktree> {
  await Promise.all([get(repo, name), requireRemotes(repo)]);
  await refresh(repo, controls);
  return get(repo, name);
}

/** For a process that will not live to see the answer. `worktrees` are those that it shows. */
export async function refreshInBackground(
  repo: Repository,
  worktrees: readonly Worktree[],
): Promise<void> {
  if (!repo.host.cliScript || worktrees.every(({ main }) => main)) return;
  // Most machines have neither, and are spared the question to git.
  if (!Object.values(PROGRAMS).some((name) => findProgram(name))) return;
  try {
    const remotes = isTime(readHostAnswers(repo.store)) && (await usableRemotes(repo));
    if (!remotes || !(await pushedWorktrees(repo, remotes, worktrees)).some(mayChange)) return;
    spawnCli(repo, ["refresh-pull-requests"], "ignore")
      .on("error", (error) => repo.warn(error.message))
      .unref();
  } catch {
    // Settings that cannot be read are reported by the command that needs them.
  }
}

/** Keeps an answer that came with something that the user asked for. */
export async function remember(
  repo: Repository,
  worktree: Worktree,
  pr: PullRequestState,
): Promise<void> {
  await changeHostAnswers(repo.store, ({ worktrees }) => {
    worktrees[answerKey(worktree)] = { pr, problem: null, fetched_for: null };
  });
}

async function askHost(repo: Repository, remotes: Remotes, controls: Controls): Promise<void> {
  const all = await list(repo, { removed: true });
  const pushed = (await pushedWorktrees(repo, remotes, all)).filter(mayChange);
  if (pushed.length === 0) return;
  const started = now();
  const isOurTurn = await changeHostAnswers(repo.store, (answers) => {
    if (!isTime(answers)) return false;
    answers.asked_at = started;
    return true;
  });
  if (!isOurTurn) return;

  controls.onProgress?.(t("Asking {0}…", remotes.home.host));
  let states: (PullRequestState | null)[] = [];
  let problem: string | null = null;
  try {
    states = await askAbout(repo, connect(repo, remotes.home, controls), pushed);
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) throw error;
    problem = toWtaskError(error).message;
  }
  await changeHostAnswers(repo.store, (answers) => {
    // One that can be restored keeps its answer.
    const kept = new Set(all.filter((it) => it.status !== "removed" || it.trash).map(answerKey));
    const worktrees = Object.fromEntries(
      Object.entries(answers.worktrees).filter(
        ([key, { pr }]) => kept.has(key) || isSince(pr, started),
      ),
    );
    for (const [index, { key }] of pushed.entries()) {
      const { pr = null, fetched_for = null } = worktrees[key] ?? {};
      // It was opened while we waited.
      if (isSince(pr, started)) continue;
      worktrees[key] = { pr: problem ? pr : (states[index] ?? null), problem, fetched_for };
    }
    answers.worktrees = worktrees;
  });
}

function isSince(pr: PullRequestState | null, time: number): boolean {
  return !!pr && pr.checked_at > time && pr.checked_at <= now();
}

/** A clock that was set back must not silence it. */
function isTime({ asked_at }: HostAnswers): boolean {
  return Math.abs(now() - asked_at) >= SECONDS_BETWEEN_REQUESTS;
}

function mayChange({ known, worktree }: PushedWorktree): boolean {
  return known?.state !== "merged" || known.head !== worktree.head;
}
