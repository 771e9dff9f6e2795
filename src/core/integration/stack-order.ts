import { Stacks, type Parent } from "../merged";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { refused, shellWord, t, type WtaskError } from "../shared";
import { startOfLanding, type DivergedChoice } from "./target-branch";

/** The same order, except that each comes after all that it stands on. */
export function bottomFirst<T extends Pick<Worktree, "key" | "stands_on">>(
  worktrees: readonly T[],
): T[] {
  const [ordered, seen]: [T[], Set<T>] = [[], new Set()];
  const visit = (worktree: T): void => {
    if (seen.has(worktree)) return;
    seen.add(worktree);
    worktrees.filter((it) => worktree.stands_on.some(({ key }) => key === it.key)).forEach(visit);
    ordered.push(worktree);
  };
  worktrees.forEach(visit);
  return ordered;
}

export interface Queued {
  worktree: Worktree;
  /** The names of the unlanded worktrees below it. They all come before it. */
  needs: string[];
}

/** Bottom first. Refuses a worktree that stands on unlanded work which is not among them. */
export async function orderForLanding(
  repo: Repository,
  worktrees: readonly Worktree[],
  { into, diverged }: { into?: string; diverged?: DivergedChoice },
): Promise<Queued[]> {
  const stacks = new Stacks(repo);
  const below = new Map<Worktree, Parent[]>();
  for (const worktree of worktrees) {
    const target = into ?? worktree.target;
    if (worktree.stands_on.length === 0 || target === null) continue;
    // A parent that has landed on the upstream counts only if the work goes on top of that.
    const { onto, upstream } = await startOfLanding(repo, worktree.name, target, diverged);
    const targets = [...new Set([onto, upstream?.commit ?? onto])];
    const abandoned = await stacks.abandonedIn(worktree, targets);
    if (abandoned.length > 0) throw carriesAbandoned(worktree.name, abandoned);
    below.set(worktree, await stacks.unlandedBelow(worktree, targets));
  }

  const isNamed = ({ key }: Parent): boolean => worktrees.some((it) => it.key === key);
  const all = worktrees.flatMap((it) => [...(below.get(it) ?? []), it]);
  for (const [{ name }, parents] of below) {
    const missing = parents.filter((it) => !isNamed(it));
    if (missing.length > 0) throw notLanded(name, missing, all);
  }
  const keys = all.map((it) => it.key ?? it.path);
  const place = ({ key, path }: Worktree): number => keys.indexOf(key ?? path);
  return worktrees
    .toSorted((a, b) => place(a) - place(b))
    .map((worktree) => ({ worktree, needs: (below.get(worktree) ?? []).map(({ name }) => name) }));
}

function notLanded(
  name: string,
  missing: readonly Parent[],
  all: readonly (Parent | Worktree)[],
): WtaskError {
  const parents = missing.map((it) => it.name);
  const names = [...new Set(all.map((it) => it.name))];
  const removed = [...new Set(all.flatMap((it) => (it.status === "removed" ? it.name : [])))];
  const steps = [
    ...removed.map((it) => `wtask restore ${shellWord(it)}`),
    `wtask integrate ${names.map(shellWord).join(" ")}`,
  ];
  return refused(
    "parent_not_landed",
    t('"{0}" builds on work that is not merged: {1}', name, parents.join(", ")),
    {
      hint: `Merge them together: ${steps.join(", then ")}\nOr leave that work out: wtask update ${shellWord(name)} --detach`,
      details: { name, parents, names, removed },
    },
  );
}

function carriesAbandoned(name: string, abandoned: readonly string[]): WtaskError {
  return refused(
    "parent_not_updated",
    t(
      '"{0}" still has the commits of {1}, from which its stack was detached. Update it first.',
      name,
      abandoned.join(", "),
    ),
    { hint: `wtask update ${shellWord(name)}`, details: { name } },
  );
}
