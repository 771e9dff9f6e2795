import { execFile } from "node:child_process";
import { cancelled } from "../shared";
import { commandEnvironment, type EnvironmentChanges } from "./environment";

export interface CaptureOptions {
  cwd: string;
  env: EnvironmentChanges;
  input: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Captured {
  succeeded: boolean;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

const MAX_BYTES = 256 * 2 ** 20;

/** Runs a program that answers a question and starts nothing else. An abort throws `cancelled`. */
export function capture(
  file: string,
  args: readonly string[],
  { cwd, env, input, timeoutMs, signal }: CaptureOptions,
): Promise<Captured> {
  return new Promise((resolve, reject) => {
    const options = { cwd, signal, timeout: timeoutMs, maxBuffer: MAX_BYTES, windowsHide: true };
    const child = execFile(
      file,
      args,
      { ...options, env: commandEnvironment(env), killSignal: "SIGKILL" },
      (error, stdout, stderr) => {
        if (signal?.aborted) reject(cancelled());
        // A code that is a word means that it did not start, or printed too much.
        else if (typeof error?.code === "string") reject(new Error(error.message));
        else resolve({ succeeded: !error, timedOut: !!error?.killed, stdout, stderr });
      },
    );
    // It may end without reading.
    child.stdin?.on("error", () => undefined).end(input);
  });
}
