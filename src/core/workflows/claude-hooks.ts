import { deleteUntouchedBranch } from "../branches";
import { requireTrusted } from "../config";
import type { CreatedWorktree } from "../creation";
import { remove } from "../removal";
import type { Repository } from "../repository";
import { hasErrorCode, refused, type Controls } from "../shared";
import { serversOfCaller } from "../system";
import { createReady } from "./create-ready";

/** The names that Claude Code makes up for one run of a subagent. */
const SUBAGENT_NAME = /^agent-[0-9a-f]{7,}$/;

/** All that Claude Code tells the hook of `--worktree '#12'`, or of a pull request's address. */
const PULL_REQUEST_NAME = /^pr-([1-9]\d{0,9})$/;

/** Claude Code runs the hooks in the folder that it is given, so it gets no stranger's code. */
export async function createForHook(
  repo: Repository,
  name: string,
  controls: Controls = {},
): Promise<CreatedWorktree> {
  const number = PULL_REQUEST_NAME.exec(name)?.[1];
  const wanted = number ? worktreeOfPullRequest(repo, Number(number)) : name;
  const worktree = await createOrContinue(repo, wanted, controls);
  // A subagent only joins a session that is in that code already.
  if (!SUBAGENT_NAME.test(name)) requireTrusted(worktree);
  return worktree;
}

function worktreeOfPullRequest(repo: Repository, number: number): string {
  // What was started from a pull request has its number too, but another base.
  const all = repo.store
    .ledger()
    .worktrees.filter((it) => it.status !== "removed" && it.pull_request?.number === number);
  const found =
    all.find(({ name }) => name === `pr-${number}`) ??
    all.find(({ base }) => base?.ref.endsWith(`/${number}/head`));
  if (found) return found.name;
  throw refused(
    "untrusted_code",
    `You have not trusted pull request ${number} yet, and Claude Code would run its hooks.`,
    {
      hint: `To read it: wtask create --pr ${number}\nTo trust it: wtask create --pr ${number} --trust`,
    },
  );
}

/** A name used before continues on the branch that its removal left: a hook cannot ask. */
async function createOrContinue(
  repo: Repository,
  name: string,
  controls: Controls,
): Promise<CreatedWorktree> {
  const request = { name, ephemeral: SUBAGENT_NAME.test(name) };
  try {
    return await createReady(repo, request, controls);
  } catch (error) {
    if (!hasErrorCode(error, "branch_exists")) throw error;
    const branch = repo.store.ledger().worktrees.findLast((it) => it.name === name)?.branch;
    if (!branch) throw error;
    repo.warn(`Continuing on ${branch}, which is left from an earlier worktree.`);
    return createReady(repo, { name, branch }, controls);
  }
}

/** Releases the task, and never discards. */
export async function removeForHook(
  repo: Repository,
  path: string,
  controls: Controls = {},
): Promise<void> {
  const options = { task: "release", excused: await serversOfCaller() } as const;
  await deleteUntouchedBranch(repo, await remove(repo, path, options, controls));
}
