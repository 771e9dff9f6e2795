import type { EnvironmentChanges } from "./environment";

/** A program with its arguments, which no shell reads, or a line for the platform's shell. */
export type CommandLine = readonly string[] | { shell: string };

export interface ProcessOptions {
  command: CommandLine;
  cwd: string;
  /** Changes the user's environment. */
  env?: EnvironmentChanges;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Standard output and standard error, as they come. */
  onOutput?: (text: string) => void;
  /** Takes standard error away from `onOutput`. */
  onErrorOutput?: (text: string) => void;
  onSpawn?: (pid: number) => void;
  /** Gives the command our own input, output and terminal. Otherwise its input is empty. */
  attached?: boolean;
  /** Leaves the empty input without an end, which esbuild and others take as the sign to stop. */
  endlessInput?: boolean;
  /** Sends an attached command's output to standard error, as ours carries a result. */
  outputAsError?: boolean;
  /** Lets `endTree` find the command's orphans from another process. */
  mark?: string;
}
