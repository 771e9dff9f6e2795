import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import pLimit, { type LimitFunction } from "p-limit";
import { attemptsOf, findTask, hasLiveRun, worktreeOfTask } from "../../model";
import type { Repository } from "../../repository";
import { t } from "../../shared";
import type { Ledger, TaskRecord } from "../../store";
import { guarded } from "./after-kill";
import { whyOf } from "./pipeline";
import type { WorkPlan } from "./plan";
import { makeWorktree, recoverWorktrees } from "./prepare";
import { untilStopped } from "./stop";
import { obstacleToTake, takeTask } from "./take-task";
import { attemptsToMake, tryTask } from "./try-task";
import { outcomeOf, workOnTask, type TaskOutcome } from "./work-on-task";

export interface WorkControls {
  signal?: AbortSignal;
  /** What is being done for a task just now. */
  onStep?: (id: number, step: string) => void;
  onOutcome?: (outcome: TaskOutcome) => void;
}

/** How often it looks for what other processes have done to the tasks that wait. */
const LOOK_MS = 500;

/** Works through the plan's tasks as their blockers allow, and gives each one's outcome in order. */
export async function workThrough(
  repo: Repository,
  plan: WorkPlan,
  controls: WorkControls = {},
): Promise<TaskOutcome[]> {
  return untilStopped(repo, controls.signal, async (signal) => {
    await recoverWorktrees(repo, plan.ids);
    return guarded(repo, () => new Run(repo, plan, { ...controls, signal }).toTheEnd());
  });
}

class Run {
  /** The tasks that have not had their turn, as they were at the start. */
  private readonly waiting: Map<number, TaskRecord>;
  private readonly outcomes = new Map<number, TaskOutcome>();
  private readonly running = new Map<number, Promise<void>>();
  /** Those that are running, and whose agent still waits for its worktree. */
  private readonly preparing = new Set<number>();
  private readonly madeAhead = new Map<number, Promise<unknown>>();
  private readonly ahead = pLimit(1);
  private readonly mergeQueue = pLimit(1);
  /** Keeps the attempts of all tasks within the number of jobs. */
  private readonly slots: LimitFunction;
  private wake = new AbortController();

  constructor(
    private readonly repo: Repository,
    private readonly plan: WorkPlan,
    private readonly controls: WorkControls & { signal: AbortSignal },
  ) {
    const ledger = repo.store.ledger();
    this.slots = pLimit(plan.jobs);
    this.waiting = new Map(plan.ids.map((id) => [id, findTask(ledger, id)]));
  }

  async toTheEnd(): Promise<TaskOutcome[]> {
    const { signal } = this.controls;
    try {
      while (!signal.aborted) {
        this.wake = new AbortController();
        if (!(await this.startWhatCan())) break;
        await sleep(LOOK_MS, undefined, { signal: this.wake.signal }).catch(() => undefined);
      }
    } finally {
      await Promise.allSettled([...this.running.values(), ...this.madeAhead.values()]);
    }
    const tasks = tasksById(this.repo.store.ledger());
    for (const task of this.waiting.values()) {
      const left = outcomeOf(this.repo, task, signal.aborted ? "stopped" : "blocked");
      this.settle({ ...left, waits_for: openBlockers(tasks, tasks.get(task.id) ?? task) });
    }
    return this.plan.ids.flatMap((id) => this.outcomes.get(id) ?? []);
  }

  /** Returns whether anything is left to wait for. */
  private async startWhatCan(): Promise<boolean> {
    const { repo, plan, running } = this;
    const ledger = repo.store.ledger();
    const tasks = tasksById(ledger);
    const next: number[] = [];
    let mayGoOn = running.size > 0;
    for (const [id, first] of this.waiting) {
      if (next.length === plan.jobs || this.controls.signal.aborted) break;
      const task = tasks.get(id);
      const verdict = this.passOver(ledger, first, task);
      if (verdict) this.settle(verdict);
      if (verdict || !task) continue;
      const open = openBlockers(tasks, task);
      if (open.length > 0) {
        mayGoOn ||= open.some((blocker) => hasLiveRun(tasks.get(blocker)?.work ?? null));
        continue;
      }
      mayGoOn = true;
      if (running.size >= plan.jobs) next.push(id);
      else if (await takeTask(repo, task, plan.agent, this.attemptsAt(task))) this.start(task);
    }
    if (this.preparing.size === 0) for (const id of next) this.makeAhead(id);
    return mayGoOn;
  }

  /** The outcome of a task that this run is not to start. */
  private passOver(
    ledger: Ledger,
    first: TaskRecord,
    task: TaskRecord | undefined,
  ): TaskOutcome | null {
    const { repo, plan } = this;
    // What another run has tried and given up since is not tried again.
    if (!task || hasLiveRun(task.work) || (task.work && !isDeepStrictEqual(task.work, first.work)))
      return outcomeOf(repo, first, "taken");
    if (task.status === "completed") return outcomeOf(repo, task, "completed");
    if (task.status !== first.status && task.owner === null) return outcomeOf(repo, task, "taken");
    const obstacle = obstacleToTake(ledger, task, plan.agent, this.attemptsAt(task));
    return obstacle && outcomeOf(repo, task, "passed_over", whyOf(obstacle));
  }

  private attemptsAt(task: TaskRecord): string[] | null {
    return attemptsToMake(this.repo, task, this.plan);
  }

  private start(task: TaskRecord): void {
    const { repo, plan, mergeQueue, slots } = this;
    const { id } = task;
    const { signal, onStep } = this.controls;
    const onProgress = (step: string): void => onStep?.(id, step);
    const onReady = (): void => {
      this.preparing.delete(id);
      this.wake.abort();
    };
    this.waiting.delete(id);
    this.preparing.add(id);
    onProgress(t("Preparing its worktree…"));
    const agents = this.attemptsAt(task);
    const work = Promise.resolve(this.madeAhead.get(id))
      .then(() =>
        agents
          ? tryTask(repo, task, { plan, agents, slots }, { signal, onProgress })
          : workOnTask(repo, task, { plan, mergeQueue, onReady }, { signal, onProgress }),
      )
      .catch((error: unknown) => outcomeOf(repo, task, "needs_user", whyOf(error)))
      .then((outcome) => this.settle(outcome))
      .finally(() => {
        this.running.delete(id);
        onReady();
      });
    this.running.set(id, work);
  }

  /** While agents work. A failure shows when the task's turn comes, and it is tried again. */
  private makeAhead(id: number): void {
    const { repo, controls } = this;
    if (this.plan.attemptAgents || this.madeAhead.has(id)) return;
    const ledger = repo.store.ledger();
    if (attemptsOf(ledger, id).length > 0 || worktreeOfTask(ledger, id)) return;
    const made = this.ahead(async () => {
      if (!controls.signal.aborted) await makeWorktree(repo, id, controls);
    });
    this.madeAhead.set(
      id,
      made.catch(() => undefined),
    );
  }

  private settle(outcome: TaskOutcome): void {
    this.waiting.delete(outcome.id);
    this.outcomes.set(outcome.id, outcome);
    this.controls.onOutcome?.(outcome);
  }
}

function tasksById({ tasks }: Ledger): Map<number, TaskRecord> {
  return new Map(tasks.map((task) => [task.id, task]));
}

/** An agent can complete its own task, which counts only once its run has let go of it. */
function openBlockers(tasks: Map<number, TaskRecord>, { blocked_by }: TaskRecord): number[] {
  return blocked_by.filter((id) => {
    const blocker = tasks.get(id);
    return blocker && (blocker.status !== "completed" || hasLiveRun(blocker.work));
  });
}
