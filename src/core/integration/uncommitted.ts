import { join } from "node:path";
import { isUntrusted } from "../config";
import {
  findPausedCommand,
  Git,
  gitDirOf,
  readStatus,
  stageEverything,
  type StatusEntry,
} from "../git";
import { isAtWork, locateUsable, taskWorkedOn, type Worktree } from "../model";
import type { Repository } from "../repository";
import {
  checkLength,
  failed,
  invalid,
  refused,
  t,
  type Controls,
  type WtaskError,
} from "../shared";
import { exists } from "../system";
import { explainingHooks, type FailedHook } from "./failed-hook";
import { fileList } from "./file-list";
import { NO_HOOKS } from "./strategies";

interface Place {
  name: string;
  path: string;
}

/** What to do about uncommitted work. With neither, the operation is refused. */
export interface UncommittedChoice {
  /** Commit it first, with this message. */
  commit?: string;
  leaveUncommitted?: boolean;
  /** The folders of the only worktrees in which it is left. */
  leaveUncommittedIn?: string[];
}

/** Commits every changed and untracked file, with the user's hooks and signing. */
export async function commitAll(
  repo: Repository,
  name: string,
  message: string,
  controls: Controls = {},
): Promise<void> {
  checkLength("description", message);
  if (message.trim() === "") throw invalid("empty_message", t("A commit needs a message."));
  const facts = await locateUsable(repo, name);
  const status = await requireNothingPaused(repo, facts);
  if (status.length === 0) return;
  const git = await stageAll(repo, facts, status);
  const staged = await git.run(["diff-index", "--cached", "--quiet", "HEAD"], { expect: [0, 1] });
  const settings = isUntrusted(facts.record) ? NO_HOOKS : [];
  if (staged.exitCode !== 0) await commitStaged(git, facts.name, message, controls, settings);
}

/** Ends a paused merge with the files as they are, under the message that git has ready. */
export async function commitMerge(
  repo: Repository,
  place: Place,
  status: readonly StatusEntry[],
  controls: Controls,
): Promise<void> {
  await commitStaged(await stageAll(repo, place, status), place.name, null, controls);
}

async function stageAll(
  repo: Repository,
  facts: Place,
  status: readonly StatusEntry[],
): Promise<Git> {
  const files = await nestedWork(repo, facts.path, status);
  if (files.length > 0) {
    throw refused(
      "nested_work",
      t(
        'Work in a repository inside "{0}" has to be committed there:\n{1}',
        facts.name,
        fileList(files),
      ),
      { details: { files } },
    );
  }
  const git = repo.git.inCheckout(facts.path);
  await stageEverything(git, status);
  return git;
}

async function commitStaged(
  git: Git,
  name: string,
  message: string | null,
  { signal, onOutput }: Controls,
  settings: readonly string[] = [],
): Promise<void> {
  const source =
    message === null ? ["--cleanup=strip", "--no-edit"] : ["--cleanup=whitespace", "--file=-"];
  const options = { input: message ?? undefined, signal, onStderr: onOutput, timeoutMs: null };
  await explainingHooks(
    git,
    (traced) => traced.run([...settings, "commit", "--quiet", ...source], options),
    (failure) => commitRefused(name, failure),
  );
}

function commitRefused(name: string, { hook, output }: FailedHook): WtaskError {
  const message = t(
    'Your {0} hook refused the commit in "{1}". The files are staged there. Fix what it reports, and try again.',
    hook,
    name,
  );
  return failed("hook_failed", `${message}\n${output}`.trim(), { details: { hook, output } });
}

/** Refuses before anything is committed, so that several worktrees are settled all or none. */
export async function settleUncommitted(
  repo: Repository,
  worktrees: readonly Worktree[],
  { commit, leaveUncommitted, leaveUncommittedIn = [] }: UncommittedChoice,
  controls: Controls,
): Promise<void> {
  const unsettled: Worktree[] = [];
  for (const worktree of worktrees) {
    const status = await requireNothingPaused(repo, worktree);
    if (status.length === 0 || leaveUncommitted || leaveUncommittedIn.includes(worktree.path))
      continue;
    if (commit === undefined) throw uncommittedWork(repo, worktree, status);
    unsettled.push(worktree);
  }
  for (const warning of unsettled.flatMap((it) => agentWarning(it) ?? [])) repo.warn(warning);
  for (const { path } of unsettled) await commitAll(repo, path, commit ?? "", controls);
}

function agentWarning({ name, agent }: Worktree): string | null {
  return agent && isAtWork(agent)
    ? t('{0} is still at work in "{1}", so its files may be half done.', agent.name, name)
    : null;
}

/** Returns the uncommitted files. */
export async function requireNothingPaused(
  repo: Repository,
  { name, path }: Place,
): Promise<StatusEntry[]> {
  const git = repo.git.inCheckout(path);
  const [status, paused] = await Promise.all([
    readStatus(git),
    findPausedCommand(git.inGitDir(gitDirOf(path))),
  ]);
  if (status.some(({ kind }) => kind === "conflicted") || paused) throw stillPaused({ name, path });
  return status;
}

export function stillPaused({ name, path }: Place): WtaskError {
  return refused(
    "operation_paused",
    t('A merge, rebase or the like is unfinished in "{0}". Finish or abort it first.', name),
    { details: { name, path } },
  );
}

function uncommittedWork(
  repo: Repository,
  worktree: Worktree,
  status: readonly StatusEntry[],
): WtaskError {
  const files = status.map((entry) => entry.path);
  const message = t('"{0}" has uncommitted work:\n{1}', worktree.name, fileList(files));
  return refused("uncommitted_work", message, {
    hint: "Commit it, or add --commit MESSAGE or --leave-uncommitted",
    details: commitOffer(repo, worktree, files),
  });
}

/** The details of `uncommitted_work`, from which a front end offers to commit. */
export function commitOffer(
  repo: Repository,
  worktree: Worktree,
  files: string[],
): Record<string, unknown> {
  const { name, path } = worktree;
  const task = taskWorkedOn(repo.store.ledger(), worktree);
  return {
    name,
    path,
    files,
    suggested_message: task?.subject ?? name,
    warning: agentWarning(worktree),
  };
}

/** Git would commit only a link to these repositories, and the edits in them would look saved. */
async function nestedWork(
  repo: Repository,
  top: string,
  status: readonly StatusEntry[],
): Promise<string[]> {
  const found: string[] = [];
  for (const { path, submodule } of status) {
    const folder = join(top, path);
    const isPresent = submodule && exists(join(folder, ".git"));
    const isEdited = isPresent && (await readStatus(repo.git.inCheckout(folder))).length > 0;
    if (isEdited || path.endsWith("/")) found.push(path);
  }
  return found;
}
