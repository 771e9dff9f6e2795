import { contains, fetchRemoteBranch, Git, resolveCommit, type RemoteBranch } from "../git";
import type { Remotes } from "../hosts";
import {
  branchOfRef,
  list,
  readTargetRefs,
  recordOf,
  surveyWorktrees,
  type Worktree,
} from "../model";
import type { Repository } from "../repository";
import { toWtaskError, type Controls } from "../shared";
import { answerKey, changeHostAnswers, readHostAnswers } from "../store";

/**
 * Records each merged pull request as a landing, like our own merges. So the usual check judges
 * it: the target must have that commit and not have reverted it, and later commits stay unmerged.
 */
export async function recordMerged(
  repo: Repository,
  { remote }: Remotes,
  controls: Controls,
): Promise<void> {
  const { git } = repo;
  const answers = readHostAnswers(repo.store).worktrees;
  if (!Object.values(answers).some(({ pr }) => pr?.state === "merged")) return;
  const fetched = new Set<string>();
  for (const worktree of await list(repo)) {
    const { pr, path, landings } = worktree;
    if (pr?.state !== "merged" || !pr.head) continue;
    // Without a commit of its own, it was a fast-forward.
    const [key, to] = [answerKey(worktree), pr.merged_as ?? pr.head];
    if (
      landings.some((it) => it.to === to) ||
      pr.base !== (await hostBranchOfTarget(repo, worktree))
    )
      continue;
    if (answers[key]?.fetched_for !== to) {
      // Only once, as a fetch may ask for a passphrase.
      await changeHostAnswers(repo.store, ({ worktrees: { [key]: answer } }) => {
        if (answer) answer.fetched_for = to;
      });
      if (!fetched.has(pr.base)) await fetchBase(repo, { remote, branch: pr.base }, controls);
      fetched.add(pr.base);
    }
    if (!(await resolveCommit(git, to)) || !(await resolveCommit(git, pr.head))) continue;
    if (await contains(git, to, pr.head)) continue;
    const from = await startOfLanding(git, pr.head, to);
    if (!from) continue;
    await repo.store.transact(async (tx) => {
      const facts = (await surveyWorktrees(repo, tx.ledger)).find(
        (it) => it.path === path && it.record.status !== "removed" && it.branch === worktree.branch,
      );
      if (!facts || facts.record.landings.some((it) => it.to === to)) return;
      const record = recordOf(tx, facts);
      record.landings.push({ head: pr.head, from, to });
      tx.emit("pull_request.merged", {
        worktree: facts.name,
        task_id: record.task_id,
        number: pr.number,
        commit: to,
      });
    });
  }
}

/** The name that the target has on the host. */
export async function hostBranchOfTarget(
  repo: Repository,
  { target }: Worktree,
): Promise<string | null> {
  if (target === null) return null;
  const copies = (await readTargetRefs(repo, [target])).get(target) ?? [];
  const upstream = copies.find(({ name }) => name === copies[0]?.upstream);
  return (upstream && branchOfRef(upstream.name)) ?? target;
}

async function fetchBase(
  repo: Repository,
  wanted: RemoteBranch,
  controls: Controls,
): Promise<void> {
  const limit = AbortSignal.timeout(120_000);
  const signal = AbortSignal.any([limit, ...(controls.signal ? [controls.signal] : [])]);
  try {
    await fetchRemoteBranch(repo.git, wanted, { ...controls, signal });
  } catch (error) {
    if (controls.signal?.aborted) throw error;
    if (!limit.aborted) repo.warn(toWtaskError(error).message);
  }
}

/** The target before the merge. Hosts name only the last of a rebase's copies, which keep author and date. */
async function startOfLanding(git: Git, head: string, to: string): Promise<string | null> {
  const log = (...range: string[]): Promise<string[]> =>
    git.lines(["log", "--no-show-signature", "--format=%at %ae %s", ...range, "--"]);
  const own = new Set(await log(head, `^${to}`));
  const newest = await log("--first-parent", `--max-count=${own.size}`, to);
  const other = newest.findIndex((it) => !own.has(it));
  return resolveCommit(git, `${to}~${Math.max(other < 0 ? newest.length : other, 1)}`);
}
