import { readConfig } from "../config";
import { forkPoint, listRefs, type Ref } from "../git";
import type { Repository } from "../repository";
import { memo, toWtaskError } from "../shared";
import type { WorktreeFacts } from "./facts";

export const USUAL_DEFAULTS = ["main", "master", "trunk"];

/**
 * The remote's default branch, else a local one with a usual name, else the main checkout's. A bare
 * clone has no record of the remote's but its own HEAD, so there that comes before the usual names.
 */
export async function defaultBranch(repo: Repository): Promise<string | null> {
  const current = (): Promise<string> => repo.git.text(["branch", "--show-current"]);
  const names = [...(repo.mainPath ? [] : [await current()]), ...USUAL_DEFAULTS].filter(Boolean);
  const usual = names.map((name) => `refs/heads/${name}`);
  const refs = await listRefs(repo.git, "refs/remotes/*/HEAD", ...usual);
  const remoteHead = originFirst(refs).find(({ pointsAt }) => pointsAt.startsWith("refs/remotes/"));
  if (remoteHead) return remoteHead.pointsAt.slice(remoteHead.name.length - "HEAD".length);
  const local = names.find((name) => refs.some((ref) => ref.name === `refs/heads/${name}`));
  return local ?? ((await current()) || null);
}

/** The branch that `main`, `origin/main` or `refs/heads/main` stands for. Null if there is none. */
export async function branchMeantBy(repo: Repository, given: string): Promise<string | null> {
  const longer = [`refs/remotes/${given}`, ...(given.startsWith("refs/") ? [given] : [])];
  const refs = await listRefs(
    repo.git,
    `refs/heads/${given}`,
    `refs/remotes/*/${given}`,
    ...longer,
  );
  if (refs.some(({ name }) => branchOfRef(name) === given)) return given;
  const ref = refs.find(({ name }) => longer.includes(name));
  return ref ? branchOfRef(ref.pointsAt || ref.name) : null;
}

/** The first of the candidates that is not the worktree's own branch. */
export function firstTarget(
  branch: string | null,
  ...candidates: (string | null | undefined)[]
): string | null {
  return candidates.find((candidate) => candidate && candidate !== branch) ?? null;
}

/** Gives each worktree's target: the recorded one, else the configured or the default one. */
export async function targetFinder(
  repo: Repository,
  among: readonly WorktreeFacts[],
): Promise<(facts: WorktreeFacts) => string | null> {
  const needsFallback = among.some(({ record, branch }) => !firstTarget(branch, record.target));
  const fallbacks = needsFallback
    ? await Promise.all([configuredTarget(repo), defaultBranch(repo)])
    : [];
  return ({ branch, record }) => firstTarget(branch, record.target, ...fallbacks);
}

/** Each target's refs: the local branch first, then the remotes' copies. */
export async function readTargetRefs(
  repo: Repository,
  targets: readonly (string | null)[],
): Promise<Map<string, Ref[]>> {
  const names = [...new Set(targets)].filter((name) => name !== null);
  if (names.length === 0) return new Map();
  const patterns = names.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/*/${name}`]);
  const refs = originFirst(await listRefs(repo.git, ...patterns));
  const found = new Map<string, Ref[]>();
  for (const name of names) {
    const copies = refs.filter((ref) => branchOfRef(ref.name) === name);
    found.set(name, copies.toSpliced(1, 0, ...(await copyOfAnotherName(repo, copies))));
  }
  return found;
}

/**
 * An upstream of another name is a copy if git pushes there, or if the local branch stands in for
 * the remote's default one. A release branch made from `origin/main` only follows that.
 */
async function copyOfAnotherName(repo: Repository, [own, ...others]: Ref[]): Promise<Ref[]> {
  const upstream = own?.upstream;
  if (!own || !upstream?.startsWith("refs/remotes/")) return [];
  const branch = branchOfRef(upstream);
  if (branch === null || branch === branchOfRef(own.name)) return [];
  const local = `refs/heads/${branch}`;
  const [refs, pushedTo] = await Promise.all([
    listRefs(repo.git, upstream, local, "refs/remotes/*/HEAD"),
    repo.git.text(["for-each-ref", "--format=%(push)", own.name]),
  ]);
  const isDefault =
    USUAL_DEFAULTS.includes(branch) || refs.some(({ pointsAt }) => pointsAt === upstream);
  const standsIn = isDefault && others.length === 0 && !refs.some(({ name }) => name === local);
  return standsIn || pushedTo === upstream ? refs.filter(({ name }) => name === upstream) : [];
}

/** A target's local branch beside its upstream, as last fetched. */
export interface TargetStanding {
  /** The copy that counts: the upstream if that is ahead, else the local branch, else a remote's. */
  tip: Ref | undefined;
  /** The upstream, if each of the two has commits that the other lacks. */
  diverged: Ref | null;
}

const forks = memo<string | null>();

/** Takes one target's refs from `readTargetRefs`. */
export async function standingOf(repo: Repository, refs: readonly Ref[]): Promise<TargetStanding> {
  const [own] = refs;
  const upstream = refs.find(({ name }) => name === own?.upstream);
  if (!own || !upstream || upstream.commit === own.commit) return { tip: own, diverged: null };
  const fork = await forks(`${repo.commonDir} ${own.commit} ${upstream.commit}`, () =>
    forkPoint(repo.git, own.commit, [upstream.commit]),
  );
  if (fork === own.commit) return { tip: upstream, diverged: null };
  return { tip: own, diverged: fork === upstream.commit ? null : upstream };
}

export async function leadingCopy(
  repo: Repository,
  refs: readonly Ref[],
): Promise<Ref | undefined> {
  return (await standingOf(repo, refs)).tip;
}

/** The copy that counts of each target that has one. */
export async function targetTips(
  repo: Repository,
  targets: readonly (string | null)[],
): Promise<Map<string, Ref>> {
  const tips = new Map<string, Ref>();
  for (const [target, refs] of await readTargetRefs(repo, targets)) {
    const tip = await leadingCopy(repo, refs);
    if (tip) tips.set(target, tip);
  }
  return tips;
}

/** `main` for both `refs/heads/main` and `refs/remotes/origin/main`; null for any other kind of ref. */
export function branchOfRef(name: string): string | null {
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.+)$/.exec(name)?.[1] ?? null;
}

function originFirst(refs: Ref[]): Ref[] {
  const rank = ({ name }: Ref): number =>
    name.startsWith("refs/heads/") ? 0 : name.startsWith("refs/remotes/origin/") ? 1 : 2;
  return refs.toSorted((a, b) => rank(a) - rank(b));
}

/** A mistake in the configuration must not hide the worktrees. */
export async function configuredTarget(repo: Repository): Promise<string | undefined> {
  try {
    const { target } = readConfig(repo);
    return target?.includes("/") ? ((await branchMeantBy(repo, target)) ?? target) : target;
  } catch (error) {
    repo.warn(toWtaskError(error).message);
    return undefined;
  }
}
