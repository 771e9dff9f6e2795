import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export type Figures<Name extends string> = Record<Name, number>;

/** Milliseconds that the work takes. */
export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Repeats a round of measurements, and returns the median of each. */
export async function medians<Name extends string>(
  runs: number,
  round: (run: number) => Promise<Figures<Name>>,
): Promise<Figures<Name>> {
  const rounds: Figures<Name>[] = [];
  for (let run = 0; run < runs; run++) rounds.push(await round(run));
  const medianOf = (name: Name): number => {
    const sorted = rounds.map((figures) => figures[name]).sort((a, b) => a - b);
    return (sorted[(runs - 1) >> 1] + sorted[runs >> 1]) / 2;
  };
  const names = Object.keys(rounds[0]) as Name[];
  return Object.fromEntries(names.map((name) => [name, medianOf(name)])) as Figures<Name>;
}

/** Runs each contender once a round, in alternating order, so that drift favours none. */
export function inTurns<Name extends string>(
  runs: number,
  contenders: ((run: number) => Promise<Partial<Figures<Name>>>)[],
): Promise<Figures<Name>> {
  return medians(runs, async (run) => {
    const figures = {} as Figures<Name>;
    for (const contender of run % 2 ? contenders.toReversed() : contenders) {
      Object.assign(figures, await contender(run));
    }
    return figures;
  });
}

/** For contenders that give one figure each, in a fraction of a second: they get more rounds. */
export function sideBySide<Name extends string>(
  runs: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Figures<Name>> {
  const names = Object.keys(contenders) as Name[];
  return inTurns(
    runs * 3,
    names.map((name) => async () => ({ [name]: await contenders[name]() }) as Figures<Name>),
  );
}

/** Lets the last step's writes reach the disk, and its files grow older than git's racy second. */
export async function settle(): Promise<void> {
  await sleep(1200);
  if (process.platform !== "win32") execFileSync("sync");
}
