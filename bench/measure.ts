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

/** Measures each contender once a round, in alternating order, so that drift favours none. */
export function sideBySide<Name extends string>(
  runs: number,
  contenders: Record<Name, (run: number) => Promise<number>>,
): Promise<Figures<Name>> {
  return medians(runs, async (run) => {
    const names = Object.keys(contenders) as Name[];
    const figures = {} as Figures<Name>;
    for (const name of run % 2 ? names.reverse() : names) {
      figures[name] = await contenders[name](run);
    }
    return figures;
  });
}

/** Lets the last step's writes reach the disk, and its files grow older than git's racy second. */
export async function settle(): Promise<void> {
  await sleep(1200);
  if (process.platform !== "win32") execFileSync("sync");
}
