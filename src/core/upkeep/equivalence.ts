import { readGitConfig } from "../git/config";
import { patchIds, touchedFiles } from "../git/patch-id";
import type { Git } from "../git/runner";
import { withScratchStore } from "../integration/scratch-store";
import type { Repository } from "../repository";
import { toWtaskError } from "../shared/errors";

export type Equivalence = "squashed" | "rebased";

/** Each is a merge in memory, so only the first few commits that look like the squash get one. */
const MAX_TRIAL_MERGES = 3;

/** How the target got the work of a tip that is not its ancestor, or null if it lacks some. */
export async function findEquivalent(
  repo: Repository,
  head: string,
  target: string,
): Promise<Equivalence | null> {
  try {
    return await search(
      { ...repo, git: repo.git.withEnv({ GIT_NO_LAZY_FETCH: "1" }) },
      head,
      target,
    );
  } catch (error) {
    // A partial clone lacks the files that would prove it.
    if (/lazy fetching disabled|promisor remote/.test(toWtaskError(error).message)) return null;
    throw error;
  }
}

async function search(repo: Repository, head: string, target: string): Promise<Equivalence | null> {
  const { git } = repo;
  const [fork, own] = await Promise.all([
    git.text(["merge-base", head, target], { expect: [0, 1] }),
    git.lines(["rev-list", "--parents", head, `^${target}`, "--"]),
  ]);
  if (fork === "") return null;
  const [merges, commits] = [[], []] as [string[], string[]];
  for (const [commit = "", ...parents] of own.map((line) => line.split(" "))) {
    (parents.length > 1 ? merges : commits).push(commit);
  }
  const whole = { commit: head, from: fork };
  const [wholeFiles = [], ownFiles] = await Promise.all([
    touchedFiles(git, [whole]).then((touched) => touched.get(head)),
    touchedFiles(git, asChanges(commits)),
  ]);
  const [latestMerge] = merges;
  if (wholeFiles.length === 0 && latestMerge && own[0]?.startsWith(latestMerge)) {
    // It has merged the target and is left with nothing else, so judge what it was before that.
    const before = await git.text(["rev-parse", `${latestMerge}^`]);
    return search(repo, before, target);
  }

  const later = await commitsTouching(git, [wholeFiles, ...ownFiles.values()], head, target);
  if (later.size === 0) return null;
  const ownSets = new Set([...ownFiles.values()].map(asSet));
  const likeOwn = [...later].filter(([, files]) => ownSets.has(files)).map(([commit]) => commit);
  const likeWhole = [...later].filter(([, it]) => it === asSet(wholeFiles)).map(([it]) => it);

  const picked = likeOwn.length >= ownFiles.size && (await allPicked(git, commits, likeOwn));
  if (picked && !(await addOwnChanges(git, merges))) return "rebased";
  // Commits that cancel out add nothing to any target, but that does not integrate them.
  if (wholeFiles.length === 0) return null;
  const moments = new Set([target, ...likeWhole.slice(0, MAX_TRIAL_MERGES)]);
  if (await addsNothingToAny(repo, head, moments)) return "squashed";
  if (likeWhole.length <= MAX_TRIAL_MERGES) return null;
  const [[id], ids] = await Promise.all([
    patchIds(git, [whole]),
    patchIds(git, asChanges(likeWhole)),
  ]);
  return id !== undefined && ids.includes(id) ? "squashed" : null;
}

/**
 * The target's commits, oldest first, that could repeat one of these changes, each with its files.
 * Such a commit touches the change's first file, which spares reading the rest of a long history.
 */
async function commitsTouching(
  git: Git,
  changes: readonly string[][],
  head: string,
  target: string,
): Promise<Map<string, string>> {
  // Paths are read by line. Without any, every commit is a candidate.
  const firsts = [...new Set(changes.flatMap((files) => files.slice(0, 1)))];
  const paths = firsts.some((path) => /[\r\n\ufffd]/.test(path)) ? [] : firsts;
  const commits = await git.lines(
    ["--literal-pathspecs", "rev-list", "--reverse", "--no-merges", "--full-history", "--stdin"],
    { input: [target, `^${head}`, "--", ...paths, ""].join("\n") },
  );
  if (commits.length === 0) return new Map();
  const touched = await touchedFiles(git, asChanges(commits));
  return new Map([...touched].map(([commit, files]) => [commit, asSet(files)]));
}

/** A patch that the branch applies twice must be in the target twice. */
async function allPicked(git: Git, own: string[], candidates: string[]): Promise<boolean> {
  const [wanted, present] = await Promise.all([
    patchIds(git, asChanges(own)),
    patchIds(git, asChanges(candidates)),
  ]);
  const missing = new Map<string, number>();
  for (const id of wanted) missing.set(id, (missing.get(id) ?? 0) + 1);
  for (const id of present) missing.set(id, (missing.get(id) ?? 0) - 1);
  return wanted.length > 0 && [...missing.values()].every((count) => count <= 0);
}

/** Whether a merge commit holds lines that none of its parents has. */
async function addOwnChanges(git: Git, merges: readonly string[]): Promise<boolean> {
  if (merges.length === 0) return false;
  const input = `${merges.join("\n")}\n`;
  return (await git.text(["diff-tree", "--stdin", "--cc", "--no-commit-id"], { input })) !== "";
}

async function addsNothingToAny(
  repo: Repository,
  head: string,
  moments: Iterable<string>,
): Promise<boolean> {
  // A driver such as `merge=ours` drops the branch's side, which would look like nothing to add.
  const drivers = [...(await readGitConfig(repo.git, "^merge\\..*\\.driver$")).keys()];
  const settings = drivers.flatMap((key) => ["-c", `${key}=false`]);
  return withScratchStore(repo, async ({ git }) => {
    for (const moment of moments) {
      const merge = [...settings, "merge-tree", "--write-tree", "--no-messages", moment, head];
      const [merged, tree] = await Promise.all([
        git.text(merge, { expect: [0, 1] }),
        git.text(["rev-parse", `${moment}^{tree}`]),
      ]);
      // After a conflict, more lines follow the tree.
      if (merged === tree) return true;
    }
    return false;
  });
}

function asChanges(commits: readonly string[]): { commit: string }[] {
  return commits.map((commit) => ({ commit }));
}

function asSet(files: readonly string[]): string {
  return files.join("\0");
}
