import type { Size } from "./generate";

export interface Scenario {
  sizes: Size[];
  /** Sizes that take too long for a full run, and are measured only when asked for. */
  onRequest?: Size[];
  run(size: Size, runs: number): Promise<Row[]>;
  /** For a scenario that can time any repository. It works on clones. */
  runOn?(repository: string, runs: number): Promise<Row[]>;
}

/** One line of the table. Lower figures are better. */
export interface Row {
  work: string;
  ours: number;
  /** Milliseconds, unless given. */
  unit?: "MB" | "processes";
  against?: [name: string, figure: number];
  target?: Target;
}

export type Target =
  | { timesFaster: number; orAtMost?: number }
  | { atMostTimes: number }
  | { atMostExtra: number }
  | { atMost: number };
