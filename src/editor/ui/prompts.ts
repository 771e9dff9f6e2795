import * as vscode from "vscode";
import { cancelled } from "../../core/shared/errors";
import { printable } from "../../core/shared/text";
import { inertLabel, inertMessage } from "./inert-text";

// Escape throws `cancelled`, which the error boundary passes over in silence.

export async function pickOne<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  placeHolder: string,
): Promise<Item> {
  const item = await vscode.window.showQuickPick(items, {
    placeHolder: printable(placeHolder),
    matchOnDescription: true,
  });
  if (!item) throw cancelled();
  return item;
}

export async function askText(
  options: vscode.InputBoxOptions & { prompt: string },
): Promise<string> {
  const text = await vscode.window.showInputBox({
    ...options,
    title: options.title && inertLabel(options.title),
    prompt: inertMessage(options.prompt),
    validateInput: async (typed) => {
      const fault = await options.validateInput?.(typed);
      return typeof fault === "string" ? inertMessage(fault) : fault;
    },
  });
  if (text === undefined) throw cancelled();
  return text;
}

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
  Object.assign(pick, options, {
    title: inertLabel(options.title),
    items,
    matchOnDescription: true,
  });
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
