import { contains, resolveCommit } from "../git";
import type { StandsOn } from "../model";
import type { Repository } from "../repository";
import { unstacked, type Tip } from "./branch-history";
import { heldBy } from "./footing";
import { isAtForeignBase } from "./own-commits";
import { rankCopies } from "./unlanded";

/** `nothing`: it has no commit of its own that the target lacks. */
export type Progress = "landed" | "unlanded" | "nothing";

/** How far a parent is, for the child that has this entry. `targets` are the target's copies. */
export async function progressOfParent(
  repo: Repository,
  { commit, landed_before }: StandsOn,
  parent: Tip,
  targets: readonly string[],
): Promise<Progress> {
  const { git } = repo;
  const isInTarget = async (wanted: string): Promise<boolean> =>
    (await Promise.all(targets.map((it) => heldBy(git, it, [wanted])))).flat().length > 0;
  const now = await progressOf(repo, parent, targets);
  if (now === "landed") return now;
  if (now === "reverted") return "unlanded";
  // What a parent goes on with after it has landed is no part of the stack.
  const landing = parent.landings.at(-1)?.to;
  if (landing && landing !== landed_before && (await isInTarget(landing))) return "landed";
  if (commit === parent.head || !(await resolveCommit(git, commit))) return now;
  const taken = await progressOf(repo, { ...parent, head: commit }, targets);
  if (taken === "landed" || (await isInTarget(commit))) return "landed";
  // It has been reset, perhaps only to commit again.
  return taken === "unlanded" && (await contains(git, commit, parent.head)) ? taken : now;
}

/** Whether someone landed the child's whole branch, and so the parent's work in it. */
export async function landedWithChild(
  repo: Repository,
  { commit }: StandsOn,
  child: Tip,
  targets: readonly string[],
): Promise<boolean> {
  const [own] = await rankCopies(repo, child, targets);
  if (!own?.footing || (!own.how && own.upTo === own.fork)) return false;
  const [whole] = await rankCopies(repo, unstacked(child), targets);
  if (!whole || whole.lacking.some((it) => it.commit === commit)) return false;
  return (await heldBy(repo.git, child.head, [commit])).length > 0;
}

async function progressOf(
  repo: Repository,
  tip: Tip,
  targets: readonly string[],
): Promise<Progress | "reverted"> {
  if (isAtForeignBase(tip)) return "nothing";
  const [best] = await rankCopies(repo, tip, targets);
  if (best?.how) return "landed";
  if (best?.lacking.length === 0) return "nothing";
  return best?.minus.length ? "reverted" : "unlanded";
}
