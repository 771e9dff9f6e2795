import { spawn } from "cross-spawn";
import { once } from "node:events";
import { toWtaskError } from "../shared";

/** Gives a folder to a program, such as an editor. Returns why that failed, or null. */
export function openWith(
  program: string,
  folder: string,
  env: Record<string, string>,
): Promise<string | null> {
  // Standard output is for the result alone.
  return once(spawn(program, [folder], { env, stdio: [0, 2, 2] }), "exit").then(
    ([code, signal]) => (code === 0 ? null : `it ended with ${String(code ?? signal)}`),
    (error: unknown) => toWtaskError(error).message,
  );
}
