import { contains, forkPoint, requireHead, shortRefName, treeOf, type Ref } from "../git";
import {
  combineWork,
  commitAsUser,
  findLanded,
  heldBy,
  Stacks,
  unlandedWork,
  unstacked,
  type CombineConflict,
  type Lacking,
  type Parent,
} from "../merged";
import { recordByKey, standOn, type StandsOn, type Worktree } from "../model";
import type { Repository } from "../repository";
import { invalid, refused, shellWord, t, type WtaskError } from "../shared";
import type { WorktreeRecord } from "../store";
import { heldBackFrom } from "../tasks";
import { fileList } from "./file-list";
import { refsOfTarget } from "./review";
import type { UpdatePlan } from "./update-writes";

export interface SourceOptions {
  rebase?: boolean;
  /** Another branch than the worktree's target. */
  from?: string;
  /** Leave the unlanded parents, and put its own commits on the target. */
  detach?: boolean;
  /** With `detach`: keep the parents' commits, as its own work. */
  keepWork?: boolean;
  /** The user trusts a pull request's commits that come in: all, or only if this is their tip. */
  trust?: boolean | string;
}

/** What an update brings in, and how. */
export interface UpdateSource {
  /** The ref or commit to merge, or to rebase onto. */
  ref: string;
  /** Its name in the merge's message. */
  label: string;
  plan: UpdatePlan;
  /** The commits to rebase, where git would choose others. */
  commits: Lacking[] | null;
  /** The parent whose work it brings, if it is not the target's. */
  parent: string | null;
  /** It brings code that nobody has trusted, so no hook may run. */
  isUntrusted?: boolean;
  /** To be called just before git runs. It holds whether or not the update is then finished. */
  begin(): Promise<void>;
  /** To be called after an update without conflicts. */
  done(): Promise<void>;
}

type Stacked = Worktree & { head: string };

/** Beyond those in its history, for the updates that may still be undone. */
const SPARE_FOUNDATIONS = 5;

/** `tip` is the target's, or that of `from`. Null if there is nothing to bring in. */
export async function planSource(
  repo: Repository,
  given: Worktree,
  tip: Ref,
  options: SourceOptions,
): Promise<UpdateSource | null> {
  const worktree = { ...given, head: requireHead(given) };
  const { from, detach, keepWork } = options;
  const isOther = from !== undefined && from !== worktree.target;
  if ((keepWork && !detach) || (detach && isOther)) {
    throw invalid(
      "conflicting_options",
      t("Detaching goes to the target, and only detaching can keep a parent's work."),
    );
  }
  if (!detach && worktree.stands_on.length + worktree.foundations.length === 0) {
    return fromBranch(repo, worktree, tip, options);
  }
  const stacks = new Stacks(repo);
  const [target] = isOther ? await refsOfTarget(repo, worktree.target) : [tip];
  const parents = await stacks.unlandedParents(worktree, target ? [target.commit] : []);
  if (isOther && !parents.some(({ branch }) => branch === from)) {
    // That branch does not replace the parents' work, which has to stay.
    return fromBranch(repo, parents.length > 0 ? unstacked(worktree) : worktree, tip, options);
  }
  if (detach && parents.length === 0) {
    throw invalid("no_parent", t('"{0}" builds on no unmerged work.', worktree.name));
  }
  if (!keepWork) return fromStack(repo, worktree, { tip: target ?? tip, parents, stacks }, options);
  await change(repo, worktree, (record) => {
    record.stands_on = record.stands_on.map((it) => ({ ...it, detached: { unless_it_has: null } }));
    record.foundations = [];
  });
  return null;
}

async function fromBranch(
  repo: Repository,
  worktree: Stacked,
  tip: Ref,
  { rebase = false }: SourceOptions,
): Promise<UpdateSource | null> {
  const { head } = worktree;
  const fork = await forkPoint(repo.git, head, [tip.commit]);
  if (fork === tip.commit) return null;
  const unlanded = await unlandedWork(repo, worktree, [tip.commit]);
  const start = unlanded && unlanded.start !== fork ? unlanded.start : null;
  const nothing = (): Promise<void> => Promise.resolve();
  return {
    ref: tip.name,
    label: shortRefName(tip.name),
    plan: { head, tip: tip.commit, start, rebase },
    commits: unlanded?.commits ?? null,
    parent: null,
    begin: nothing,
    done: nothing,
  };
}

interface Below {
  /** The target's. */
  tip: Ref;
  parents: Parent[];
  stacks: Stacks;
}

/** Replaces what the worktree's own work sits on. */
async function fromStack(
  repo: Repository,
  worktree: Stacked,
  below: Below,
  options: SourceOptions,
): Promise<UpdateSource | null> {
  const { git } = repo;
  const { head } = worktree;
  const { tip, stacks } = below;
  const parents = options.detach ? [] : below.parents;
  const [landed, unlanded, carriesAbandoned] = await Promise.all([
    findLanded(repo, worktree, tip.commit),
    unlandedWork(repo, worktree, [tip.commit]),
    stacks.abandonedIn(worktree, [tip.commit]).then((names) => names.length > 0),
  ]);
  const start = unlanded?.start ?? landed.fork;
  const isOnlyOnParent =
    options.from !== worktree.target && landed.upTo === landed.fork && landed.minus.length === 0;
  let next =
    parents.length === 0
      ? tip.commit
      : ((isOnlyOnParent ? await headOfOnlyParent(repo, worktree, below) : null) ??
        (await combined(repo, worktree, below)));

  const label = parents.map(({ branch, name }) => branch ?? name).join(", ");
  // A merge would keep abandoned commits in the history, where they would later pass for landed.
  const mustRebase = carriesAbandoned || (options.detach ?? false);
  if (start && !mustRebase && (await hasAlready(repo, { head, start, next }, below))) return null;
  const held = parents.length > 0 ? await heldBackFrom(repo, worktree) : null;
  if (held) throw held;
  const isStacked = landed.footing !== null || parents.length > 0;
  const hasNothingOwn = isStacked && landed.ahead === 0;
  const rebase = mustRebase || hasNothingOwn || (options.rebase ?? false);
  if (!rebase && landed.fork && (await contains(git, head, next))) {
    // Git would not merge a commit that it has already.
    next = await commitAsUser(
      git,
      next,
      [...new Set([landed.fork, next])],
      `Follow ${label || shortRefName(tip.name)}`,
    );
  }

  const bases = await git.lines(["merge-base", "--all", head, next], { expect: [0, 1] });
  const kept = await heldBy(git, head, worktree.foundations);
  const updated = (entry: StandsOn): StandsOn => {
    const parent = below.parents.find(({ key }) => key === entry.key);
    if (!parent) return entry;
    if (!options.detach) return standOn(parent, parent.head);
    return { ...entry, detached: { unless_it_has: landed.footing ? landed.fork : null } };
  };
  return {
    ref: next === tip.commit ? tip.name : next,
    label: label || shortRefName(tip.name),
    plan: { head, tip: next, start: bases.join() === start ? null : start, rebase },
    commits: unlanded?.commits ?? (isStacked ? landed.lacking : null),
    parent: parents[0]?.name ?? null,
    begin: () =>
      change(repo, worktree, (record) => {
        const recent = record.foundations.slice(-SPARE_FOUNDATIONS);
        const earlier = record.foundations.filter((it) => kept.includes(it) || recent.includes(it));
        if (isStacked) record.foundations = [...earlier.filter((it) => it !== next), next];
        record.stands_on = record.stands_on.map(updated);
      }),
    done: () =>
      change(repo, worktree, (record) => {
        record.stands_on = record.stands_on.filter(
          ({ key, detached }) => detached !== null || parents.some((it) => it.key === key),
        );
      }),
  };
}

/** Null unless that head has all else that the worktree has taken, from the target too. */
async function headOfOnlyParent(
  repo: Repository,
  { head, stands_on }: Stacked,
  { tip, parents: [parent, second] }: Below,
): Promise<string | null> {
  if (!parent || second || stands_on.filter(({ detached }) => !detached).length > 1) return null;
  const shared = await repo.git.lines(["merge-base", "--all", head, tip.commit], {
    expect: [0, 1],
  });
  return (await heldBy(repo.git, parent.head, shared)).length === shared.length
    ? parent.head
    : null;
}

async function combined(repo: Repository, worktree: Stacked, below: Below): Promise<string> {
  const { tip, parents, stacks } = below;
  const stands_on = worktree.stands_on
    .filter(({ key }) => parents.some((it) => it.key === key))
    .map((it) => ({ ...it, detached: null }));
  const label = shortRefName(tip.name);
  const result = await combineWork(repo, { stands_on, onto: tip.commit, label }, stacks);
  if ("conflict" in result) throw cannotCombine(worktree.name, label, result.conflict);
  return result.commit;
}

/** A combination is a new commit each time, so it counts by what it is made of. */
async function hasAlready(
  repo: Repository,
  { head, start, next }: { head: string; start: string; next: string },
  { tip, parents }: Below,
): Promise<boolean> {
  const { git } = repo;
  const heads = parents.map((it) => it.head);
  const parts = heads.includes(next) ? [next] : [tip.commit, ...heads];
  if ((await heldBy(git, head, parts)).length < parts.length) return false;
  return start === next || (await treeOf(git, start)) === (await treeOf(git, next));
}

function change(
  repo: Repository,
  { key }: Worktree,
  edit: (record: WorktreeRecord) => void,
): Promise<void> {
  return repo.store.transact(({ ledger }) => edit(recordByKey(ledger, key ?? "")));
}

function cannotCombine(child: string, target: string, conflict: CombineConflict): WtaskError {
  const { name, others, files } = conflict;
  const message = t(
    '"{0}" cannot be updated, because "{1}" below it conflicts with {2} in:\n{3}',
    child,
    name,
    others.length > 0 ? others.join(", ") : target,
    fileList(files),
  );
  return refused("parent_not_updated", message, {
    hint: `Resolve that first: wtask update ${shellWord(name)}`,
    details: { ...conflict },
  });
}
