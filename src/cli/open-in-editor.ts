import { once } from "node:events";
import { failed, toWtaskError } from "../core/shared/errors";

/** Runs `code`, or the program that WTASK_EDITOR names, on the folder. */
export async function openInEditor(folder: string, env: Record<string, string>): Promise<void> {
  const editor = process.env.WTASK_EDITOR || "code";
  const { default: spawn } = await import("cross-spawn");
  // Standard output is for the result alone.
  const child = spawn(editor, [folder], { env, stdio: [0, 2, 2] });
  const problem = await once(child, "exit").then(
    ([code, signal]) => (code === 0 ? null : `it ended with ${String(code ?? signal)}`),
    (error: unknown) => toWtaskError(error).message,
  );
  if (problem === null) return;
  throw failed("editor_failed", `"${editor}" could not open ${folder}: ${problem}`, {
    hint: "Put VS Code's `code` command on the PATH, or set WTASK_EDITOR to another program.",
  });
}
