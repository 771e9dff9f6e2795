import {
  forkPoint,
  independentCommits,
  isTrue,
  readGitConfig,
  throwawayCommit,
  touchedFiles,
  treeOf,
  trialPick,
  type Git,
  type Span,
} from "../git";
import type { StandsOn } from "../model";
import type { Repository } from "../repository";
import { Stacks } from "./stacks";
import { unlandedWork } from "./unlanded";

export interface CombineConflict {
  /** The worktree whose work does not fit. */
  name: string;
  /** Those before it that changed the same files. With none, it conflicts with `onto`. */
  others: string[];
  files: string[];
}

/**
 * One commit with `onto` and the own work of every unlanded worktree below, each once and as it is
 * now. Git's own merge would bring back what an amend has replaced. It writes only objects.
 */
export async function combineWork(
  repo: Repository,
  { stands_on, onto, label }: { stands_on: readonly StandsOn[]; onto: string; label: string },
  stacks = new Stacks(repo),
): Promise<{ commit: string } | { conflict: CombineConflict }> {
  const { git } = repo;
  const below = await stacks.unlandedBelow({ stands_on }, [onto]);
  const done: (Span & { name: string })[] = [];
  let content = onto;
  for (const parent of below) {
    const { name, head } = parent;
    const from =
      (await unlandedWork(repo, parent, [onto]))?.start ?? (await forkPoint(git, head, [onto]));
    const picked = await trialPick(git, { base: from ?? onto, ours: content, theirs: head });
    if (!picked.clean) {
      const files = picked.conflicts;
      const touched = await touchedFiles(git, done);
      const others = done.filter((_, at) => touched[at]?.some((file) => files.includes(file)));
      return { conflict: { name, others: others.map((it) => it.name), files } };
    }
    content = await throwawayCommit(git, picked.tree, [onto]);
    done.push({ name, from: from ?? onto, to: head });
  }

  const parents = await independentCommits(git, [onto, ...below.map(({ head }) => head)]);
  const [only, second] = parents;
  if (only && !second && (await treeOf(git, only)) === (await treeOf(git, content))) {
    return { commit: only };
  }
  const message = `Merge ${below.map(({ name }) => name).join(", ")} into ${label}`;
  return { commit: await commitAsUser(git, content, parents, message) };
}

/** A commit that will stay in the history, so it is the user's, and signed if theirs are. */
export async function commitAsUser(
  git: Git,
  content: string,
  parents: readonly string[],
  message: string,
): Promise<string> {
  const signs = isTrue((await readGitConfig(git, "^commit\\.gpgsign$")).get("commit.gpgsign"));
  const options = [...(signs ? ["--gpg-sign"] : []), ...parents.flatMap((it) => ["-p", it])];
  return git.text(["commit-tree", ...options, "-m", message, `${content}^{tree}`], {
    timeoutMs: null,
  });
}
