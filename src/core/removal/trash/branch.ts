import { join } from "node:path";
import { forgetDeleted, keptTip, listDeleted } from "../../branches";
import {
  branchHeldBy,
  createBranch,
  listRefs,
  readBranchSettings,
  resolveCommit,
  RETURN_NOTES,
  returnBranchSettings,
  shortRefName,
  type BranchSettings,
} from "../../git";
import { firstFreeName, folderFor, type WorktreeFacts } from "../../model";
import type { Repository } from "../../repository";
import { readTextIfPresent, writeAtomically } from "../../system";
import type { Manifest } from "./entry";

export async function readBranch(
  repo: Repository,
  facts: WorktreeFacts,
): Promise<Manifest["branch"]> {
  if (facts.branch) return { name: facts.branch, commit: facts.head };
  const name = branchHeldBy(facts);
  const commit = name && (await resolveCommit(repo.git, `refs/heads/${name}`));
  return name && commit ? { name, commit } : null;
}

export async function settingsToKeep(repo: Repository, branch: string): Promise<BranchSettings> {
  // Most branches have none, and a removal then starts no git for them. A quote would be escaped.
  const text = readTextIfPresent(join(repo.commonDir, "config"));
  return text?.includes(branch.replace(/".*/, "")) ? readBranchSettings(repo.git, branch) : [];
}

/** The old branch if it is as it was or can be made again. One that has moved is never reset. */
export async function chooseBranch(
  repo: Repository,
  others: readonly WorktreeFacts[],
  { name, commit }: NonNullable<Manifest["branch"]>,
  fallback: string,
): Promise<string> {
  const refs = await listRefs(repo.git, "refs/heads");
  const tips = new Map(refs.map((ref) => [shortRefName(ref.name), ref.commit]));
  const inUse = others.flatMap((facts) => (facts.gitDir && branchHeldBy(facts)) || []);
  if (tips.get(name) === commit && !inUse.includes(name)) return name;

  const taken = [...tips.keys(), ...inUse].map((branch) => `${branch.toLowerCase()}/`);
  const isBelowTaken = (branch: string): boolean =>
    taken.some((other) => branch.toLowerCase().startsWith(other));
  const isTaken = (branch: string): boolean =>
    isBelowTaken(branch) || taken.some((other) => other.startsWith(`${branch.toLowerCase()}/`));
  if (!isTaken(name)) return name;
  return firstFreeName(isBelowTaken(fallback) ? folderFor(fallback) : fallback, isTaken);
}

/** Makes the chosen branch if need be, and puts the worktree on it. Safe to repeat. */
export async function returnBranch(
  repo: Repository,
  gitDir: string,
  old: NonNullable<Manifest["branch"]> & { settings: BranchSettings },
  chosen: string,
): Promise<void> {
  const ref = `refs/heads/${chosen}`;
  const isSame = chosen === old.name;
  const deleted = listDeleted(repo).findLast(({ branch }) => isSame && branch === chosen);
  if (old.commit && !(await resolveCommit(repo.git, ref))) {
    // A branch under another name gets no upstream, or a push would update the old one's.
    if (isSame) await returnBranchSettings(repo.git, chosen, deleted?.settings ?? old.settings);
    await createBranch(repo.git, chosen, old.commit);
  }
  if (deleted && (await keptTip(repo, deleted)) === old.commit) {
    await repo.store.locked(() => forgetDeleted(repo, deleted));
  }
  if (isSame) return;
  const git = repo.git.inGitDir(gitDir);
  const current = await git.text(["symbolic-ref", "--quiet", "HEAD"], { expect: [0, 1] });
  if (current === `refs/heads/${old.name}`) await git.run(["symbolic-ref", "HEAD", ref]);
  for (const [file, prefix] of RETURN_NOTES) {
    if (readTextIfPresent(join(gitDir, file))?.trim() !== prefix + old.name) continue;
    writeAtomically(join(gitDir, file), `${prefix}${chosen}\n`, { mode: 0o666 });
  }
}
