import { resolve } from "node:path";
import * as vscode from "vscode";
import type { RemovalPlan } from "../../core/manager";
import { cancelled, t } from "../../core/shared";
import { exists } from "../../core/system";
import { inertLabel } from "../ui/inert-text";

interface Thing extends vscode.QuickPickItem {
  file?: vscode.Uri;
}

const MAX_PATHS_OF_A_FINDING = 1000;

/** Lists all that is at risk, and shows each file as it is highlighted. Opening one ends the removal. */
export async function browseFindings(plans: readonly RemovalPlan[]): Promise<undefined> {
  const show = (file: vscode.Uri, preview: boolean): Thenable<unknown> =>
    vscode.commands.executeCommand("vscode.open", file, { preview, preserveFocus: preview });
  const back: Thing = { label: `$(arrow-left) ${t("Back")}` };
  const picked = await vscode.window.showQuickPick([back, ...plans.flatMap(thingsOf)], {
    title: t("What the Removal Affects"),
    placeHolder: t("Highlight a file to see it, or open it and leave the worktree as it is"),
    matchOnDescription: true,
    ignoreFocusOut: true,
    onDidSelectItem: ({ file }: Thing) => file && show(file, true),
  });
  if (!picked?.file) return undefined;
  await show(picked.file, false);
  throw cancelled();
}

function thingsOf({ worktree, verdict }: RemovalPlan): Thing[] {
  return verdict.at_risk.flatMap(({ message, paths, items }): Thing[] => {
    const description = inertLabel(worktree.name);
    const files = paths.slice(0, MAX_PATHS_OF_A_FINDING).map((path) => {
      const [absolute, isFolder] = [resolve(worktree.path, path), path.endsWith("/")];
      const file = !isFolder && exists(absolute) ? vscode.Uri.file(absolute) : undefined;
      return { label: `$(${isFolder ? "folder" : "file"}) ${inertLabel(path)}`, description, file };
    });
    const unlisted = paths.length - files.length;
    const others = [...items, ...(unlisted > 0 ? [t("and {0} more", unlisted)] : [])];
    if (files.length + others.length === 0) others.push(message);
    return [
      { label: inertLabel(message), kind: vscode.QuickPickItemKind.Separator },
      ...files,
      ...others.map((text) => ({ label: `$(info) ${inertLabel(text)}`, description })),
    ];
  });
}
