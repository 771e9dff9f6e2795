import type { Task, TaskOutcome, WorkControls } from "../core/manager";
import { printable, shorten } from "../core/shared";
import type { Session } from "./session";

const REDRAW_MS = 250;
const SUBJECT_LENGTH = 40;

/** A line for each task under way: redrawn in place in a terminal, and printed in turn elsewhere. */
export class WorkProgress {
  readonly controls: WorkControls;
  private readonly steps = new Map<number, { step: string; since: number }>();
  private readonly subjects: Map<number, string>;
  private readonly timer: NodeJS.Timeout | undefined;
  private ended = 0;

  constructor(
    private readonly session: Session,
    tasks: readonly Task[],
    private readonly total: number,
  ) {
    this.subjects = new Map(tasks.map(({ id, subject }) => [id, subject]));
    if (process.stderr.isTTY && process.env.TERM !== "dumb")
      this.timer = setInterval(() => this.draw(), REDRAW_MS);
    this.controls = {
      onStep: (id, step) => {
        this.steps.set(id, { since: Date.now(), ...this.steps.get(id), step });
        if (!this.timer) session.note(printable(`${this.title(id)}: ${step}`));
      },
      onOutcome: (outcome) => {
        this.ended++;
        // The report at the end has those that never began.
        if (this.steps.delete(outcome.id)) session.note(printable(describeOutcome(outcome)));
      },
    };
  }

  end(): void {
    clearInterval(this.timer);
    this.session.showBelow([]);
  }

  private title(id: number): string {
    return `#${id} ${shorten(this.subjects.get(id) ?? "", SUBJECT_LENGTH)}`;
  }

  private draw(): void {
    const lines = [...this.steps].map(
      ([id, { step, since }]) => `${clock(Date.now() - since)}  ${this.title(id)}: ${step}`,
    );
    const footer = `${this.ended} of ${this.total} ended. Ctrl+C stops, and loses nothing.`;
    this.session.showBelow([...lines, footer]);
  }
}

function clock(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`.padStart(5);
}

export function describeOutcome(task: TaskOutcome): string {
  const { id, subject, outcome, message, waits_for, verified, merged, seconds, cost_usd } = task;
  const why = shorten(message?.split("\n").slice(0, 2).join(" ") ?? "", 240);
  const facts = [
    verified ? "completed and verified" : "completed",
    merged && `merged into ${merged.target}`,
    seconds !== null && `${Math.round(seconds)} s`,
    cost_usd !== null && `$${cost_usd.toFixed(2)}`,
  ];
  const said = {
    completed: facts.filter(Boolean).join(", "),
    attempted: why,
    needs_user: `needs you. ${why}`,
    passed_over: `passed over. ${why}`,
    blocked: `waits for ${waits_for.map((blocker) => `#${blocker}`).join(", ")}`,
    taken: "someone else has it",
    stopped: "stopped",
  }[outcome];
  return `#${id} ${shorten(subject, SUBJECT_LENGTH)}: ${said}`;
}
