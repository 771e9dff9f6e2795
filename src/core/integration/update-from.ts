import { isUntrusted } from "../config";
import {
  fetchRemoteBranch,
  isValidBranchName,
  listRefs,
  readGitConfig,
  requireHead,
  shortRefName,
  type Ref,
} from "../git";
import { copiesOfTargets, fetchTargets } from "../merged";
import { branchOfRef, pullSourceOf, readTargetRefs, standingOf, type Worktree } from "../model";
import type { Repository } from "../repository";
import { invalid, refused, t, type Controls } from "../shared";
import { noTarget } from "./target-branch";
import { isTrustedNow } from "./update-pull";
import type { SourceOptions } from "./update-source";

/** The branch that an update brings in. */
export interface UpdateTip {
  target: string;
  tip: Ref;
}

/** The copy that counts of each target, or of `from`, which may also be a remote's branch. */
export async function tipsForUpdate(
  repo: Repository,
  targets: readonly (string | null)[],
  { from, fetch }: { from?: string; fetch?: boolean },
  controls: Controls,
): Promise<(worktree: Worktree) => UpdateTip> {
  if (fetch)
    await (from === undefined ? fetchTargets(repo, controls) : fetchBranch(repo, from, controls));
  const tips = new Map<string, Ref>();
  for (const [target, refs] of await readTargetRefs(repo, from === undefined ? targets : [from])) {
    const { tip, diverged } = await standingOf(repo, refs);
    if (tip) tips.set(target, tip);
    if (!diverged) continue;
    repo.warn(
      t(
        "{0} and {1} have diverged, so the update takes the local {0}.",
        target,
        shortRefName(diverged.name),
      ),
    );
  }
  if (from !== undefined && !tips.has(from)) {
    const names = [`refs/remotes/${from}`, ...(branchOfRef(from) ? [from] : [])];
    const ref = (await listRefs(repo.git, ...names)).find(({ name }) => names.includes(name));
    if (!ref) throw invalid("no_target", t('There is no branch "{0}".', from));
    tips.set(from, ref);
  }
  return (worktree) => {
    const target = from ?? worktree.target;
    const tip = tips.get(target ?? "");
    if (!target || !tip) throw noTarget(worktree.name, target);
    return { target, tip };
  };
}

/** Refuses a `from` that would bring an untrusted pull request's commits into a trusted worktree. */
export async function requireNoStranger(
  repo: Repository,
  worktree: Worktree,
  tip: Ref,
  options: SourceOptions,
): Promise<void> {
  if (options.from === undefined || isUntrusted(worktree) || isTrustedNow(options, tip.commit))
    return;
  const strangers = repo.store.ledger().worktrees.filter(isUntrusted);
  if (strangers.length === 0) return;
  const copies = (await copiesOfTargets(repo, [worktree]))(worktree.target);
  const known = [requireHead(worktree), ...copies].map((it) => `^${it}`);
  const coming = new Set(await repo.git.lines(["rev-list", tip.commit, ...known, "--"]));
  const records = repo.store.ledger().worktrees;
  const stranger = strangers.find((record) => {
    const { branch, base, status } = record;
    // A later worktree on its branch knows better whether that is trusted.
    const later = records.slice(records.indexOf(record) + 1);
    if (status === "removed" && later.some((it) => it.branch === branch && it.pull_request))
      return false;
    const commits = [base?.commit, ...(pullSourceOf(record)?.tips ?? [])];
    return (
      (coming.size > 0 && tip.name === `refs/heads/${String(branch)}`) ||
      commits.some((it) => it && coming.has(it))
    );
  });
  if (!stranger) return;
  throw refused(
    "untrusted_code",
    t(
      '{0} has commits of pull request {1}, which you have not trusted. "{2}" does not get them.',
      options.from,
      String(stranger.pull_request?.number),
      worktree.name,
    ),
    { hint: "Once you have read them, add --trust.", details: { commit: tip.commit } },
  );
}

/** `origin/fix` names its remote. For `fix` it is the one that the branch follows. */
async function fetchBranch(repo: Repository, given: string, controls: Controls): Promise<void> {
  const [remotes, config] = await Promise.all([
    repo.git.lines(["remote"]),
    readGitConfig(repo.git, "^branch\\..*\\.remote$"),
  ]);
  const name = shortRefName(given);
  const named = remotes.find((it) => name.startsWith(`${it}/`));
  const branch = named ? name.slice(named.length + 1) : name;
  const remote =
    named ??
    [config.get(`branch.${name}.remote`), "origin"].find((it) => it && remotes.includes(it));
  if (!remote || !(await isValidBranchName(repo.git, branch))) return;
  if ((await fetchRemoteBranch(repo.git, { remote, branch }, controls)) === "absent" && named) {
    throw invalid("no_target", t('There is no branch "{0}".', given));
  }
}
