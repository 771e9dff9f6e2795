import * as vscode from "vscode";
import type { RatedEntry } from "../../core/manager";
import { formatBytes, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { removeWorktrees } from "../removal/remove-flow";
import { chooseProject } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { dotted, relativeTime } from "../ui/labels";
import { showInfo, withProgress } from "../ui/messages";
import { fetchTargets } from "./branches";

/** Sizes arrive one by one, and each redraw of the list can swallow a click. */
const REDRAW_MS = 250;

const DELETE_BRANCHES = "cleanUp.deleteBranches";

interface Chosen {
  entries: RatedEntry[];
  deleteBranches: boolean;
}

interface Item extends vscode.QuickPickItem {
  entry?: RatedEntry;
}

export function addCleanUpCommand(editor: Editor): void {
  editor.command("cleanUp", async (...args) =>
    cleanUp(editor, await chooseProject(editor.model, args)),
  );
}

async function cleanUp(editor: Editor, project: Project): Promise<void> {
  const entries = await withProgress(
    t("Checking the worktrees"),
    project.manager.upkeep.surveyCleanup,
  );
  if (entries.length === 0) {
    editor.inBackground(showInfo(t("There are no worktrees to clean up.")));
    return;
  }
  const { workspaceState } = editor.context;
  const chosen = await pickEntries(project, entries, workspaceState.get(DELETE_BRANCHES, false));
  if (chosen === "fetch") {
    await fetchTargets(project);
    return cleanUp(editor, project);
  }
  await project.refresh();
  const rows = chosen.entries.flatMap(({ path }) => project.rowAt(path) ?? []);
  if (rows.length === 0) return;
  const { deleteBranches } = chosen;
  await workspaceState.update(DELETE_BRANCHES, deleteBranches);
  await removeWorktrees(editor, rows, { task: "if_merged", deleteBranches });
}

/** Accepting the list is the confirmation. Escape gives nothing. */
function pickEntries(
  project: Project,
  entries: RatedEntry[],
  deleteBranches: boolean,
): Promise<Chosen | "fetch"> {
  const sizes = new Map<string, number | null>();
  const branches: Item = { label: t("Also delete their merged branches"), alwaysShow: true };
  const items = [branches, ...groupedItems(entries)];
  const pick = Object.assign(vscode.window.createQuickPick<Item>(), {
    placeholder: t("Select those to remove. You can undo it."),
    canSelectMany: true,
    matchOnDescription: true,
    keepScrollPosition: true,
    ignoreFocusOut: true,
    buttons: [{ iconPath: new vscode.ThemeIcon("cloud-download"), tooltip: t("Fetch and Check") }],
  });
  const ticked = (): RatedEntry[] => pick.selectedItems.flatMap(({ entry }) => entry ?? []);
  const showTotal = (): void => {
    const bytes = ticked().reduce((sum, entry) => sum + (sizes.get(entry.path) ?? 0), 0);
    pick.title = dotted(
      t("Clean Up Worktrees"),
      bytes > 0 && t("{0} selected", formatBytes(bytes)),
    );
  };
  const draw = (selected: readonly Item[]): void => {
    const { activeItems } = pick;
    for (const item of items) {
      if (item.entry) item.description = describe(item.entry, sizes.get(item.entry.path));
    }
    Object.assign(pick, { items, selectedItems: selected, activeItems });
    showTotal();
  };
  draw(
    items.filter((it) => (it === branches ? deleteBranches : it.entry?.standing === "finished")),
  );

  const measuring = new AbortController();
  let redraw: NodeJS.Timeout | undefined;
  const onSize = (path: string, bytes: number | null): void => {
    sizes.set(path, bytes);
    redraw ??= setTimeout(() => {
      redraw = undefined;
      draw(pick.selectedItems);
    }, REDRAW_MS);
  };
  void project.manager.upkeep.measureSizes(
    entries.map(({ path }) => path),
    onSize,
    measuring.signal,
  );

  return new Promise<Chosen | "fetch">((resolve) => {
    pick.onDidChangeSelection((selected) => {
      const allowed = selected.filter(({ entry }) => entry?.standing !== "blocked");
      if (allowed.length < selected.length) pick.selectedItems = allowed;
      showTotal();
    });
    pick.onDidAccept(() =>
      resolve({ entries: ticked(), deleteBranches: pick.selectedItems.includes(branches) }),
    );
    pick.onDidTriggerButton(() => resolve("fetch"));
    pick.onDidHide(() => resolve({ entries: [], deleteBranches }));
    pick.show();
  }).finally(() => {
    measuring.abort();
    clearTimeout(redraw);
    pick.dispose();
  });
}

function groupedItems(entries: readonly RatedEntry[]): Item[] {
  const groups: Record<RatedEntry["standing"], string> = {
    finished: t("Finished"),
    safe: t("Nothing would be lost"),
    at_risk: t("Has work of its own, or is in use"),
    blocked: t("Cannot be removed now"),
  };
  return Object.entries(groups).flatMap(([standing, label]): Item[] => [
    { label, kind: vscode.QuickPickItemKind.Separator },
    ...entries
      .filter((entry) => entry.standing === standing)
      .map((entry) => ({ label: inertLabel(entry.name), detail: inertLabel(entry.reason), entry })),
  ]);
}

function describe(entry: RatedEntry, bytes: number | null | undefined): string {
  const { last_used_at, completes_task, standing } = entry;
  const size = bytes === undefined ? t("measuring…") : bytes !== null && formatBytes(bytes);
  // A finished one says it in its reason.
  const completes = standing === "finished" ? null : completes_task;
  return inertLabel(
    dotted(
      completes !== null && t("completes task #{0}", completes),
      last_used_at !== null && relativeTime(last_used_at),
      size,
    ),
  );
}
