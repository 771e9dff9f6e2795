import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { memo } from "../shared";
import { mergeDrivers } from "./config";
import type { Git } from "./runner";
import { throwawayCommit, trialMerge, trialMerges, type TrialMerge } from "./trial-merge";

interface Request {
  pair: [ours: string, theirs: string];
  answer: (merge: TrialMerge | Promise<TrialMerge>) => void;
}

/** Fewer are done sooner side by side. */
const LEAST_IN_A_BATCH = 4;

/** Trial merges that share a process with those asked for at the same time. Takes commit ids. */
export class BatchedMerges {
  private readonly limit = pLimit(availableParallelism() + 1);
  private readonly commits = memo<string>();
  private readonly waiting: Request[] = [];
  private drivers?: Promise<string[]>;

  constructor(private readonly git: Git) {}

  /** As `trialMerge`. */
  merge(ours: string, theirs: string): Promise<TrialMerge> {
    // Waiting for a turn lets more requests gather.
    if (this.waiting.length === 0) setImmediate(() => void this.limit(() => this.dispatch()));
    return new Promise((answer) => this.waiting.push({ pair: [ours, theirs], answer }));
  }

  /** As `trialPick`. */
  async pick({
    base,
    ours,
    theirs,
  }: Record<"base" | "ours" | "theirs", string>): Promise<TrialMerge> {
    const onBase = (side: string): Promise<string> =>
      this.commits(`${side} ${base}`, () =>
        this.limit(() => throwawayCommit(this.git, side, [base])),
      );
    return this.merge(...(await Promise.all([onBase(ours), onBase(theirs)])));
  }

  private dispatch(): void {
    const requests = this.waiting.splice(0);
    if (requests.length < LEAST_IN_A_BATCH) {
      this.runAlone(requests);
      return;
    }
    const size = Math.max(Math.ceil(requests.length / availableParallelism()), LEAST_IN_A_BATCH);
    while (requests.length > 0) void this.runTogether(requests.splice(0, size));
  }

  private async runTogether(requests: Request[]): Promise<void> {
    const pairs = requests.map(({ pair }) => pair);
    const merges = await this.limit(async () => {
      // A driver shares git's input and output, so what it prints would pass for answers.
      const drivers = await (this.drivers ??= mergeDrivers(this.git));
      return drivers.length > 0 ? [] : trialMerges(this.git, pairs);
    }).catch(() => []);
    // Git stops at the first pair that it cannot merge, and only that one may fail.
    if (merges.length !== requests.length) this.runAlone(requests);
    else merges.forEach((merge, index) => requests[index]?.answer(merge));
  }

  private runAlone(requests: Request[]): void {
    for (const { pair, answer } of requests)
      answer(this.limit(() => trialMerge(this.git, ...pair)));
  }
}
