import * as vscode from "vscode";
import { printable, t } from "../../core/shared";

/** Several items, in the order in which they were ticked. VS Code's own gives the list's order. */
export function pickInOrder<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  placeholder: string,
): Promise<Item[]> {
  const pick = Object.assign(vscode.window.createQuickPick<Item>(), {
    items,
    placeholder: printable(placeholder),
    // A title that came only with the first tick would move the rows under the pointer.
    title: t("Order: {0}", "…"),
    canSelectMany: true,
    matchOnDescription: true,
  });
  let ticked: Item[] = [];
  pick.onDidChangeSelection((selected) => {
    ticked = [...new Set([...ticked.filter((item) => selected.includes(item)), ...selected])];
    const labels = ticked.map(({ label }) => label.replace(/^\$\([\w-]+\) /, ""));
    pick.title = t("Order: {0}", labels.join(" → ") || "…");
  });
  return new Promise<Item[]>((resolve) => {
    pick.onDidAccept(() => resolve(ticked));
    pick.onDidHide(() => resolve([]));
    pick.show();
  }).finally(() => pick.dispose());
}
