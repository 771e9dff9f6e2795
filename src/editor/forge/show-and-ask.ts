import * as vscode from "vscode";
import { cancelled, printable } from "../../core/shared";
import { noteUri } from "../integration/revisions";

/** A longer line would hide its end beyond the editor's edge. */
const LINE = /.{1,80}(?: |$)|.{80}/gu;
/** The question lies over the tab's first lines. */
const ROOM = "\n\n\n\n";

/**
 * Shows strangers' text as plain text in a tab, and asks what to do with it. A dialog would cut the
 * text off, and keep the tab from scrolling.
 */
export async function showAndAsk<Item extends vscode.QuickPickItem>(
  { title, text }: { title: string; text: string },
  question: string,
  items: readonly Item[],
): Promise<Item> {
  const lines = text.split("\n").flatMap((line) => line.match(LINE) ?? "");
  const uri = noteUri(vscode.Uri.file(`/${title}.txt`), `${ROOM}${lines.join("\n")}\n`);
  await vscode.window.showTextDocument(uri, { preview: false, preserveFocus: true });
  const item = await vscode.window.showQuickPick(items, {
    placeHolder: printable(question),
    ignoreFocusOut: true,
  });
  // After Escape the tab stays, for whoever does the work without an agent.
  if (!item) throw cancelled();
  const { tabGroups } = vscode.window;
  await tabGroups.close(
    tabGroups.all
      .flatMap(({ tabs }) => tabs)
      .filter(({ input }) => input instanceof vscode.TabInputText && input.uri.query === uri.query),
  );
  return item;
}
