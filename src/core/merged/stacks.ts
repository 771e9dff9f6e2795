import { branchHeldBy, resolveCommit } from "../git";
import {
  readTargetRefs,
  surveyWorktrees,
  type StandsOn,
  type Worktree,
  type WorktreeFacts,
} from "../model";
import type { Repository } from "../repository";
import { memo } from "../shared";
import { newWorktreeRecord, type WorktreeRecord } from "../store";
import type { BranchTip, Tip } from "./branch-history";
import { heldBy } from "./footing";
import { keptHead } from "./kept-head";
import { landedWithChild, progressOfParent } from "./parent-landed";

/** A worktree that another stands on, as it is now or as it was removed. */
export interface Parent extends WorktreeRecord {
  head: string;
}

/** A worktree, or only what one that is still to be made will stand on. */
interface Child extends Partial<Omit<BranchTip, "stands_on">> {
  stands_on: readonly StandsOn[];
}

function isTip(child: Child): child is Child & Tip {
  return !!child.head && child.landings !== undefined;
}

/** Says what stands on what. It surveys once, and only if asked about a stack: make one for each request. */
export class Stacks {
  private survey: Promise<readonly WorktreeFacts[]> | undefined;
  private readonly parents = memo<Parent>();

  constructor(
    private readonly repo: Repository,
    all?: readonly WorktreeFacts[],
  ) {
    this.survey = all && Promise.resolve(all);
  }

  /** What it stands on directly that has not landed. `targets` are the commits of the target's copies. */
  async unlandedParents(
    child: Child,
    targets: readonly string[],
    above: readonly string[] = [],
  ): Promise<Parent[]> {
    const { repo } = this;
    const holding = async (entry: StandsOn): Promise<Parent[]> => {
      if (entry.detached && !(await this.hasLeftCommit(child.head, entry))) return [];
      const parent = await this.parentOf(entry);
      const progress = await progressOfParent(repo, entry, parent, targets);
      if (progress === "landed") return [];
      if (isTip(child) && (await landedWithChild(repo, entry, child, targets))) return [];
      if (progress === "unlanded") return [parent];
      const below = await this.unlandedParents(parent, targets, [...above, parent.key]);
      return below.length > 0 ? [parent] : [];
    };
    // Blockers can close a circle.
    const entries = child.stands_on.filter(({ key }) => !above.includes(key));
    return (await Promise.all(entries.map(holding))).flat();
  }

  /** The same with all that those stand on, bottom first. */
  async unlandedBelow(child: Child, targets: readonly string[]): Promise<Parent[]> {
    const [found, seen]: [Parent[], Set<string>] = [[], new Set()];
    const visit = async (from: Child): Promise<void> => {
      for (const parent of await this.unlandedParents(from, targets)) {
        if (seen.has(parent.key)) continue;
        seen.add(parent.key);
        await visit(parent);
        found.push(parent);
      }
    };
    await visit(child);
    return found;
  }

  /** The commits of that worktree which this one, or one below it, was last put on. */
  async takenFrom(child: Child, key: string | null): Promise<string[]> {
    const entries = new Set(child.stands_on);
    for (const entry of entries) {
      if (!entry.detached) for (const it of (await this.parentOf(entry)).stands_on) entries.add(it);
    }
    const commits = [...entries].filter((it) => it.key === key && !it.detached);
    const found = await Promise.all(commits.map((it) => resolveCommit(this.repo.git, it.commit)));
    return [...new Set(found.filter((it) => it !== null))];
  }

  /** The names of the worktrees whose commits it still has, although one below it was detached from them. */
  async abandonedIn(child: Child, targets: readonly string[]): Promise<string[]> {
    const entries = new Map<StandsOn, Parent>();
    const waiting = child.stands_on.filter(({ detached }) => !detached);
    for (const entry of waiting) {
      const parent = await this.parentOf(entry);
      entries.set(entry, parent);
      if (!entry.detached) waiting.push(...parent.stands_on.filter((it) => !waiting.includes(it)));
    }
    const names = new Set<string>();
    for (const [entry, { key, name }] of entries) {
      if (!(await this.hasLeftCommit(child.head, entry))) continue;
      const landed = await Promise.all(targets.map((it) => this.hasLeftCommit(it, entry)));
      const below = await this.unlandedBelow(child, targets);
      if (!landed.includes(true) && !below.some((it) => it.key === key)) names.add(name);
    }
    return [...names];
  }

  private async hasLeftCommit(
    head: string | null | undefined,
    { detached }: StandsOn,
  ): Promise<boolean> {
    const commit = detached?.unless_it_has;
    return !!head && !!commit && (await heldBy(this.repo.git, head, [commit])).length > 0;
  }

  private parentOf(entry: StandsOn): Promise<Parent> {
    return this.parents(`${entry.key} ${entry.commit}`, () => this.read(entry));
  }

  private async read({ key, name, commit }: StandsOn): Promise<Parent> {
    const { git } = this.repo;
    const all = await (this.survey ??= surveyWorktrees(this.repo));
    const facts = all.find(({ record }) => record.key === key);
    const record = facts?.record ?? newWorktreeRecord({ key, name, path: "", status: "removed" });
    const kept = facts && (await keptHead(this.repo, facts));
    // Git may have collected the commits of one that was removed.
    const head = kept ?? (facts?.head && (await resolveCommit(git, facts.head))) ?? commit;
    const branch = (facts && branchHeldBy(facts)) ?? null;
    return { ...record, head, branch };
  }
}

/** The commits of each target's copies, for those of the worktrees that stand on something. */
export async function copiesOfTargets(
  repo: Repository,
  worktrees: readonly Pick<Worktree, "stands_on" | "target">[],
): Promise<(target: string | null) => string[]> {
  const stacked = worktrees.filter(({ stands_on }) => stands_on.length > 0);
  const refs = await readTargetRefs(
    repo,
    stacked.map(({ target }) => target),
  );
  return (target) => (refs.get(target ?? "") ?? []).map(({ commit }) => commit);
}

/** Leaves the parents that have landed out of `parent` and `parents`. If that is unknown, they stay. */
export async function withParents<T extends Worktree>(
  repo: Repository,
  worktrees: readonly T[],
  all?: readonly WorktreeFacts[],
): Promise<T[]> {
  const [stacks, copiesOf] = [new Stacks(repo, all), await copiesOfTargets(repo, worktrees)];
  return Promise.all(
    worktrees.map(async (worktree) => {
      const parents = await stacks.unlandedParents(worktree, copiesOf(worktree.target)).then(
        (found) => found.map(({ name }) => name),
        () => worktree.parents,
      );
      return { ...worktree, parent: parents[0] ?? null, parents };
    }),
  );
}
