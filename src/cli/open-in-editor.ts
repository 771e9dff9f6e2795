import { failed } from "../core/shared";
import { openWith } from "../core/system";

/** Runs `code`, or the program that WTASK_EDITOR names, on the folder. */
export async function openInEditor(folder: string, env: Record<string, string>): Promise<void> {
  const editor = process.env.WTASK_EDITOR || "code";
  const problem = await openWith(editor, folder, env);
  if (problem === null) return;
  throw failed("editor_failed", `"${editor}" could not open ${folder}: ${problem}`, {
    hint: "Put VS Code's `code` command on the PATH, or set WTASK_EDITOR to another program.",
  });
}
