import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { editableFiles } from "../generate";
import { medians, type Figures } from "../measure";
import { activateOurs, builtInRepository, openFolder, timeUntil } from "./extensions";

/** Both extensions watch the same saves: one after a pause, and one as soon as both show that. */
export async function measure(runs: number): Promise<Figures<string>> {
  const api = await activateOurs();
  const builtIn = await builtInRepository();
  const [first, second] = await Promise.all(
    editableFiles.map((file) => vscode.workspace.openTextDocument(join(openFolder(), file))),
  );
  const original = [first.getText(), second.getText()];

  const save = async (
    document: vscode.TextDocument,
    text: string,
    changedFiles: number,
  ): Promise<number[]> => {
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
    await vscode.workspace.applyEdit(edit);
    const [ours, theirs] = await Promise.all([
      timeUntil(
        () => Number(/●(\d+)/.exec(api.diagnostics().statusBar)?.[1] ?? 0) === changedFiles,
      ),
      timeUntil(() => builtIn.state.workingTreeChanges.length === changedFiles),
      document.save(),
    ]);
    return [ours, theirs];
  };

  return medians(runs, async () => {
    // The git extension rests for five seconds after each refresh.
    await sleep(7000);
    const one = await save(first, "Edited\n", 1);
    const two = await save(second, "Edited\n", 2);
    await Promise.all([save(first, original[0], 0), save(second, original[1], 0)]);
    return {
      "first ours": one[0],
      "first theirs": one[1],
      "second ours": two[0],
      "second theirs": two[1],
    };
  });
}
