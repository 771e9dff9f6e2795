import * as vscode from "vscode";
import { cancelled, printable } from "../../core/shared";
import { forgetClicks } from "./double-click";
import { inertLabel, inertMessage } from "./inert-text";

// Escape throws `cancelled`, which the error boundary passes over in silence.
// A second click closes these, so it must be allowed to open them again.

export async function pickOne<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  placeHolder: string,
): Promise<Item> {
  forgetClicks();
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
  forgetClicks();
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

export interface PickOptions<Item> {
  title: string;
  placeholder: string;
  /** The item that Enter takes for this text, in place of VS Code's best loose match. */
  highlight?: (typed: string) => Item | undefined;
  /** Typing hides items, but moves none. */
  keepOrder?: boolean;
  /** The items for this text. It is asked again once `later` has settled. */
  revise?: (typed: string) => readonly Item[];
  later?: Promise<unknown>;
}

/** A quick pick whose items have buttons, and whose typed text counts too. */
export function pickWithButtons<Item extends vscode.QuickPickItem>(
  items: readonly Item[],
  { title, placeholder, highlight, keepOrder, revise, later }: PickOptions<Item>,
): Promise<Picked<Item>> {
  forgetClicks();
  const pick = vscode.window.createQuickPick<Item>();
  Object.assign(pick, {
    title: inertLabel(title),
    placeholder,
    items,
    matchOnDescription: true,
    // VS Code honours it, although its typings lack it.
    sortByLabel: !keepOrder,
  });
  let isOpen = true;
  const update = (typed: string): boolean => {
    const next = revise?.(typed.trim()) ?? items;
    if (next.length === pick.items.length && next.every((it, at) => it === pick.items[at]))
      return false;
    pick.items = next;
    return true;
  };
  void later?.then(() => {
    // Rows that arrive late must not move the highlight.
    const { activeItems } = pick;
    if (isOpen && update(pick.value))
      pick.activeItems = activeItems.filter((it) => pick.items.includes(it));
  });
  const follow = (typed: string): void => {
    update(typed);
    const item = highlight?.(typed.trim());
    if (item) pick.activeItems = [item];
  };
  pick.onDidChangeValue(follow);
  follow("");
  return new Promise<Picked<Item>>((resolve, reject) => {
    pick.onDidAccept(() => {
      const [item] = pick.selectedItems;
      if (item) resolve({ item, button: undefined, typed: pick.value });
    });
    pick.onDidTriggerItemButton(({ item, button }) => resolve({ item, button, typed: pick.value }));
    pick.onDidHide(() => reject(cancelled()));
    pick.show();
  }).finally(() => {
    isOpen = false;
    pick.dispose();
  });
}

export function iconButton(icon: string, tooltip: string): vscode.QuickInputButton {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip };
}
