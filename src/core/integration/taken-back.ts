import { diffChanges, type Span } from "../git";
import { checkIntegrated } from "../merged";
import { readTargetRefs } from "../model";
import type { Repository } from "../repository";
import { memo } from "../shared";

interface Answer {
  /** The copies of the target that it holds for. */
  tips: string[];
  isGone: boolean;
}

const answers = new Map<string, Answer>();
const changedPaths = memo<Set<string>>();

/** The tasks that were integrated, and whose target has since reverted or dropped that work. */
export async function tasksTakenBack(repo: Repository): Promise<number[]> {
  const { tasks, worktrees } = repo.store.ledger();
  const landings = new Map(worktrees.flatMap(({ landings }) => landings.map((it) => [it.to, it])));
  const landed = tasks.flatMap(({ id, integration }) =>
    integration ? { id, ...integration } : [],
  );
  if (landed.length === 0) return [];
  const targets = await readTargetRefs(
    repo,
    landed.map(({ target }) => target),
  );
  const gone: number[] = [];
  for (const { id, target, commit } of landed) {
    const tips = (targets.get(target) ?? []).map((ref) => ref.commit);
    const landing = landings.get(commit) ?? { from: `${commit}^`, to: commit };
    // One that cannot be judged, as after a rewrite of all history, must not hide the others.
    const isGone =
      tips.length > 0 && (await hasLost(repo, target, tips, landing).catch(() => false));
    if (isGone) gone.push(id);
  }
  return gone;
}

/** There can be many tasks, so one is judged again only if the target has changed one of its files. */
async function hasLost(
  repo: Repository,
  target: string,
  tips: string[],
  { from, to }: Span,
): Promise<boolean> {
  const key = JSON.stringify([repo.commonDir, target, to]);
  const last = answers.get(key) ?? { tips: tips.map(() => to), isGone: false };
  const own = [...(await pathsBetween(repo, from, to))];
  let isTouched = last.tips.length !== tips.length;
  for (const [index, tip] of tips.entries()) {
    const changed = await pathsBetween(repo, last.tips[index] ?? tip, tip);
    isTouched ||= own.some((path) => changed.has(path));
  }
  let { isGone } = last;
  if (isTouched) {
    // The landing stands in for the branch, which may have gone on or been deleted.
    const base = { ref: target, commit: from };
    const tip = { head: to, branch: null, base, target, landings: [{ head: to, from, to }] };
    isGone = (await checkIntegrated(repo, tip)).state === "unmerged";
  }
  answers.set(key, { tips, isGone });
  return isGone;
}

function pathsBetween(repo: Repository, from: string, to: string): Promise<Set<string>> {
  return changedPaths(JSON.stringify([repo.commonDir, from, to]), async () => {
    const changes = from === to ? [] : await diffChanges(repo.git, from, to);
    return new Set(changes.map(({ path }) => path));
  });
}
