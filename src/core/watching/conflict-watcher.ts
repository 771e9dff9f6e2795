import { ConflictChecker, isChecked, type CheckInput, type CheckResult } from "../integration";
import type { Repository } from "../repository";
import { toWtaskError } from "../shared";

export function watchConflicts(repo: Repository, onChange: () => void): ConflictWatcher {
  return new ConflictWatcher(repo, onChange);
}

/** Every save leaves objects in the scratch store, so it is replaced after this many. */
const SAVES_PER_STORE = 1000;

/** Keeps conflicts up to date for a window: one check in flight, and at most one waiting. */
export class ConflictWatcher {
  private checker: ConflictChecker | undefined;
  private inputs: readonly CheckInput[] = [];
  private results = new Map<string, CheckResult>();
  private saves = 0;
  private running: Promise<void> | undefined;
  private due = false;
  private disposed = false;

  constructor(
    private readonly repo: Repository,
    private readonly onChange: () => void,
  ) {}

  /** Takes all of a follower's rows, whenever they change. */
  update(rows: readonly CheckInput[]): void {
    this.inputs = rows.filter(({ worktree }) => isChecked(worktree));
    this.schedule();
  }

  filesChanged(worktreePath: string): void {
    if (!this.inputs.some(({ worktree }) => worktree.path === worktreePath)) return;
    this.saves++;
    this.checker?.invalidate(worktreePath);
    this.schedule();
  }

  /** Undefined until it has been checked, and for the main checkout. */
  resultOf(worktreePath: string): CheckResult | undefined {
    return this.results.get(worktreePath);
  }

  /** Resolves once the results reflect everything reported so far. */
  async settled(): Promise<void> {
    await this.running;
  }

  dispose(): void {
    this.disposed = true;
    // The process may end before a running check does, and that check may write once more.
    this.checker?.dispose();
    void this.running?.then(() => this.checker?.dispose());
  }

  private schedule(): void {
    this.due = true;
    this.running ??= this.checkWhileDue();
  }

  private async checkWhileDue(): Promise<void> {
    // A save is reported as new rows and as changed files; one check serves both.
    await Promise.resolve();
    while (this.due && !this.disposed) {
      this.due = false;
      this.publish(await this.check(this.inputs));
    }
    this.running = undefined;
  }

  private async check(inputs: readonly CheckInput[]): Promise<Map<string, CheckResult>> {
    if (inputs.length === 0) return new Map();
    try {
      if (this.saves > SAVES_PER_STORE || !this.checker?.isIntact) this.dropChecker();
      this.checker ??= new ConflictChecker(this.repo);
      return await this.checker.check(inputs);
    } catch (error) {
      const result = { collisions: [], unknown: toWtaskError(error).message, tree: null };
      return new Map(inputs.map(({ worktree }) => [worktree.path, result]));
    }
  }

  private dropChecker(): void {
    const { checker } = this;
    this.checker = undefined;
    this.saves = 0;
    checker?.dispose();
  }

  private publish(results: Map<string, CheckResult>): void {
    const changed = JSON.stringify([...results]) !== JSON.stringify([...this.results]);
    this.results = results;
    if (changed && !this.disposed) this.onChange();
  }
}
