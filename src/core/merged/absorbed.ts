import { forkPoint, resolveCommit, type Span } from "../git";
import type { Repository } from "../repository";
import { memo } from "../shared";
import {
  changeOf,
  readGraph,
  rebasesIn,
  stepsOf,
  type Graph,
  type Move,
  type Tip,
} from "./branch-history";
import { findArrivals } from "./equivalence";
import { TargetHistory } from "./target-history";

/** Each costs a search of its own. */
const LATEST_REBASES = 3;

const remembered = memo<Span[]>();

/** After a rebase onto the target, a squash or copies are all that is left of landed commits. */
export async function absorbedLandings(
  repo: Repository,
  { landings }: Tip,
  { own, moves }: { own: Graph; moves: readonly Move[] },
): Promise<Span[]> {
  const ours = landings.filter(({ head }) => !own.has(head));
  const found = await Promise.all(
    rebasesIn(moves)
      .slice(0, LATEST_REBASES)
      .flatMap(({ before, onto }) => (before && !own.has(onto) ? { before, onto } : []))
      .map(({ before, onto }) =>
        remembered(`${repo.commonDir} ${before} ${onto}`, () =>
          landingsOf(repo, before, onto, moves),
        ),
      ),
  );
  return [...ours, ...found.flat()];
}

async function landingsOf(
  repo: Repository,
  head: string,
  target: string,
  moves: readonly Move[],
): Promise<Span[]> {
  const { git } = repo;
  // Git may have collected the commit that it was rebased onto.
  if (!(await resolveCommit(git, target))) return [];
  const [fork, own] = await Promise.all([
    forkPoint(git, head, [target]),
    readGraph(git, head, [target]),
  ]);
  const steps = fork ? stepsOf({ head, fork }, own, moves) : [];
  const from = steps[0]?.parent;
  if (!from) return [];
  const history = await TargetHistory.read(repo, { from, to: target }, steps.map(changeOf));
  const arrivals = await findArrivals({ git, history, steps, origins: [] }, []);
  return arrivals.flatMap(({ copies }) => history.commits.filter(({ to }) => copies.includes(to)));
}
