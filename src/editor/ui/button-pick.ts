import * as vscode from "vscode";
import { cancelled } from "../../core/shared/errors";
import { inertLabel } from "./inert-text";

export interface Picked<Item> {
  item: Item;
  /** The item's button, if that was pressed instead. */
  button: vscode.QuickInputButton | undefined;
  typed: string;
}

/** A quick pick whose items have buttons, and whose typed text counts too. */
export function pickWithButtons<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  options: { title: string; placeholder: string },
): Promise<Picked<Item>> {
  const pick = vscode.window.createQuickPick<Item>();
  Object.assign(pick, options, { title: inertLabel(options.title), items, matchOnDescription: true });
  return new Promise<Picked<Item>>((resolve, reject) => {
    pick.onDidAccept(() => {
      const [item] = pick.selectedItems;
      if (item) resolve({ item, button: undefined, typed: pick.value });
    });
    pick.onDidTriggerItemButton(({ item, button }) => resolve({ item, button, typed: pick.value }));
    pick.onDidHide(() => reject(cancelled()));
    pick.show();
  }).finally(() => pick.dispose());
}

export function iconButton(icon: string, tooltip: string): vscode.QuickInputButton {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip };
}
