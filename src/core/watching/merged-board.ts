import { isDeepStrictEqual } from "node:util";
import { integratedStates, type IntegratedState } from "../merged";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { hasOwnWork } from "../state";

/** Which worktrees are merged. One reading at a time, and only the latest request waits behind it. */
export class MergedBoard {
  private states = new Map<string, IntegratedState | null>();
  private wanted: readonly Worktree[] | undefined;
  private reading = Promise.resolve();

  constructor(
    private readonly repo: Repository,
    private readonly onChange: () => void,
  ) {}

  /** A new commit takes the answer away at once, before the next one is in. */
  stateOf(worktree: Worktree): IntegratedState | null | undefined {
    return this.states.get(tipOf(worktree));
  }

  update(worktrees: readonly Worktree[]): void {
    this.wanted = worktrees.filter(hasOwnWork);
    this.reading = this.reading.then(() => this.read());
  }

  private async read(): Promise<void> {
    const { wanted } = this;
    this.wanted = undefined;
    if (!wanted) return;
    const found = await integratedStates(this.repo, wanted).catch(() => []);
    const states = new Map(wanted.map((it, index) => [tipOf(it), found[index] ?? null]));
    if (isDeepStrictEqual(states, this.states)) return;
    this.states = states;
    this.onChange();
  }
}

function tipOf({ path, head, target }: Worktree): string {
  return JSON.stringify([path, head, target]);
}
