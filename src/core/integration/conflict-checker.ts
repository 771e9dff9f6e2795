import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import {
  BatchedMerges,
  diffChanges,
  ScratchStore,
  shortRefName,
  treeOf,
  trialMerge,
  trialPick,
  type Ref,
  type ScratchOptions,
  type Snapshot,
  type StatusEntry,
} from "../git";
import { identityOf, prepareLanded, Stacks } from "../merged";
import { areRivals, leadingCopy, readTargetRefs, type Worktree } from "../model";
import type { Repository } from "../repository";
import { altersFiles, t, toWtaskError } from "../shared";
import { footprintOf, overlap, type Footprint } from "./footprint";
import { startOfUnlanded } from "./review";

export interface CheckInput {
  worktree: Worktree;
  /** Its uncommitted files, if the caller knows them. */
  files?: readonly StatusEntry[] | null;
}

export interface Collision {
  /** The other worktree's name, or the target's copy, such as `main` or `origin/main`. */
  with: string;
  /** The other worktree's folder; null for the target. */
  path: string | null;
  /** The target's commit; null for a worktree. */
  commit: string | null;
  files: string[];
}

export interface CheckResult {
  collisions: Collision[];
  /** Why the list may be incomplete. Null if every check ran. */
  unknown: string | null;
  /** The id of the content that was checked, for `verificationState`. */
  tree: string | null;
}

interface Work {
  worktree: Worktree;
  snapshot: Snapshot;
  base: string;
  /** The target's commit that has moved `base` away from git's fork point, by a squash or a revert. */
  landedIn: string | null;
  footprint: Footprint;
  /** The target's refs, the local branch first. */
  refs: Ref[];
  result: CheckResult;
}

/** Their merges share a few processes. */
const PAIRS_AT_ONCE = 500;

/** Finds real merge conflicts. Each check reuses whatever the last one worked out that still holds. */
export class ConflictChecker {
  private readonly scratch: ScratchStore;
  private readonly limit = pLimit(availableParallelism() + 1);
  private readonly edits = new Map<string, number>();
  private earlier = new Map<string, Promise<unknown>>();
  private current = new Map<string, Promise<unknown>>();

  constructor(
    private readonly repo: Repository,
    options?: ScratchOptions,
  ) {
    this.scratch = new ScratchStore(repo, options);
  }

  /** The files in this worktree have changed. */
  invalidate(path: string): void {
    this.edits.set(path, (this.edits.get(path) ?? 0) + 1);
  }

  /** Results by worktree path. One check at a time. */
  async check(inputs: readonly CheckInput[]): Promise<Map<string, CheckResult>> {
    [this.earlier, this.current] = [this.current, new Map<string, Promise<unknown>>()];
    const targets = inputs.map(({ worktree }) => worktree.target);
    const refs = await readTargetRefs(this.repo, targets);
    await prepareLanded(
      this.repo,
      inputs.map(({ worktree }) => worktree),
      refs,
    );
    const results = new Map<string, CheckResult>();
    const readings = await this.limit.map(inputs, (input) => {
      const result: CheckResult = { collisions: [], unknown: null, tree: null };
      results.set(input.worktree.path, result);
      const targetRefs = refs.get(input.worktree.target ?? "") ?? [];
      return this.read(input, targetRefs, result).catch(markUnknown(result));
    });

    const works = readings.filter((work) => work !== undefined);
    const stacks = new Stacks(this.repo);
    const merges = new BatchedMerges(this.scratch.git);
    const pairs = works.flatMap((a, index) =>
      works
        .slice(index + 1)
        .filter((b) => !areRivals(a.worktree, b.worktree) && overlap(a.footprint, b.footprint))
        .map((b) => [a, b] as const),
    );
    await Promise.all([
      this.limit.map(works, (it) => this.checkTarget(it, stacks).catch(markUnknown(it.result))),
      pLimit(PAIRS_AT_ONCE).map(pairs, ([a, b]) =>
        this.checkPair(a, b, stacks, merges).catch(markUnknown(a.result, b.result)),
      ),
    ]);
    for (const { collisions } of results.values()) {
      collisions.sort((a, b) => (a.path ?? "").localeCompare(b.path ?? ""));
    }
    return results;
  }

  get isIntact(): boolean {
    return this.scratch.isIntact;
  }

  dispose(): void {
    this.scratch.dispose();
  }

  private async read(input: CheckInput, refs: Ref[], result: CheckResult): Promise<Work> {
    const { worktree, files } = input;
    const { name, path, head, health } = worktree;
    if (health !== "ok") throw new Error(t('The files of "{0}" cannot be read.', name));
    const snapshot = await this.once(["snapshot", path, head, this.edits.get(path), files], () =>
      this.scratch.snapshot(worktree, files),
    );
    const { commit, parents } = snapshot;
    const [tree, { base, in: landedIn }] = await Promise.all([
      snapshot.tree ?? this.once(["tree", commit], () => treeOf(this.scratch.git, commit)),
      this.once(["base", parents, refs, identityOf(worktree)], () =>
        startOfUnlanded(this.repo, { worktree, snapshot, refs }, this.scratch.git),
      ),
    ]);
    result.tree = tree;
    const footprint = await this.footprint(base, commit);
    return { worktree, snapshot, base, landedIn, footprint, refs, result };
  }

  private async checkTarget(work: Work, stacks: Stacks): Promise<void> {
    const { worktree, snapshot, base, landedIn, footprint, refs, result } = work;
    if (!worktree.target || footprint.files.size === 0) return;
    const leading = await this.once(["leading", refs], () => leadingCopy(this.repo, refs));
    const isOutdated = landedIn === null || landedIn === refs[0]?.commit;
    const target = isOutdated ? leading?.commit : landedIn;
    if (!target) throw new Error(t("Its target {0} does not exist.", worktree.target));
    if (!overlap(footprint, await this.footprint(base, target))) return;
    const { clean, conflicts } = await this.once(["target", target, snapshot.commit, base], () =>
      landedIn
        ? trialPick(this.scratch.git, { base, ours: target, theirs: snapshot.commit })
        : trialMerge(this.scratch.git, target, snapshot.commit),
    );
    if (clean) return;
    const isHeld = (await stacks.unlandedParents(worktree, [target])).length > 0;
    const files = isHeld ? await this.alsoWithParents(work, target, conflicts) : conflicts;
    const copy = refs.find(({ commit }) => commit === target);
    const name = copy ? shortRefName(copy.name) : worktree.target;
    if (files.length > 0 || !isHeld)
      result.collisions.push({ with: name, path: null, commit: target, files });
  }

  /** An edit of a parent's lines does not fit the target, only because the parent is not there yet. */
  private async alsoWithParents(work: Work, target: string, files: string[]): Promise<string[]> {
    const { commit } = work.snapshot;
    const whole = await this.once(["whole", target, commit], () =>
      trialMerge(this.scratch.git, target, commit),
    );
    return files.filter((file) => whole.conflicts.includes(file));
  }

  private async checkPair(a: Work, b: Work, stacks: Stacks, merges: BatchedMerges): Promise<void> {
    const key = ["pair", a.snapshot.commit, a.base, b.snapshot.commit, b.base];
    const found = await this.once(key, () => this.conflictsBetween(a, b, merges));
    const files = found && (await this.limit(() => this.alsoSinceTaken(a, b, found, stacks)));
    if (!files) return;
    a.result.collisions.push({ with: b.worktree.name, path: b.worktree.path, commit: null, files });
    b.result.collisions.push({ with: a.worktree.name, path: a.worktree.path, commit: null, files });
  }

  /** Work can only clash with what a worktree further down has changed since the stack took it. */
  private async alsoSinceTaken(
    a: Work,
    b: Work,
    files: string[],
    stacks: Stacks,
  ): Promise<string[] | null> {
    const taken = [
      ...(await stacks.takenFrom(a.worktree, b.worktree.key)),
      ...(await stacks.takenFrom(b.worktree, a.worktree.key)),
    ];
    if (taken.length === 0) return files;
    const { git } = this.scratch;
    const [ours, theirs] = [a.snapshot.commit, b.snapshot.commit];
    const trials = await this.once(["taken", ours, theirs, taken], () =>
      Promise.all([
        trialMerge(git, ours, theirs),
        ...taken.map((base) => trialPick(git, { base, ours, theirs })),
      ]),
    );
    const left = files.filter((file) => trials.every(({ conflicts }) => conflicts.includes(file)));
    return left.length > 0 ? left : null;
  }

  private async conflictsBetween(
    a: Work,
    b: Work,
    merges: BatchedMerges,
  ): Promise<string[] | null> {
    const [ours, theirs] = [a.snapshot.commit, b.snapshot.commit];
    // Git's own merge does not know what has landed.
    const merge = (a.landedIn ?? b.landedIn) ? null : await merges.merge(ours, theirs);
    if (merge?.clean) return null;
    if (merge && a.base === b.base) return merge.conflicts;

    // The one that started later carries the target's newer commits. A conflict with those is not
    // its doing: only what conflicts from either starting point is between the two.
    const picks = await Promise.all(
      [a.base, b.base].map((base) => merges.pick({ base, ours, theirs })),
    );
    const [first, second] = picks.map(({ conflicts }) => new Set(conflicts));
    const files = (merge?.conflicts ?? [...(first ?? [])]).filter(
      (file) => first?.has(file) && second?.has(file),
    );
    return files.length > 0 ? files : null;
  }

  private footprint(from: string, to: string): Promise<Footprint> {
    return this.once(["footprint", from, to], async () =>
      footprintOf(await diffChanges(this.scratch.git, from, to)),
    );
  }

  /** Remembers an answer for as long as every check asks for it. A failure is tried again. */
  private once<T>(question: unknown[], answer: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    const { current } = this;
    const known = (current.get(key) ?? this.earlier.get(key) ?? answer()) as Promise<T>;
    current.set(key, known);
    known.catch(() => current.delete(key));
    return known;
  }
}

/** The main checkout is no task, and a worktree that is being made or removed has no work to check. */
export function isChecked({ main, status, busy_with, head }: Worktree): boolean {
  const settled = !altersFiles(busy_with);
  return !main && status !== "removed" && settled && head !== null;
}

function markUnknown(...results: CheckResult[]): (error: unknown) => undefined {
  return (error) => {
    for (const result of results) result.unknown = toWtaskError(error).message;
  };
}
