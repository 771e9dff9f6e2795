import type { TrashItem } from "../../core/manager";
import { formatBytes, now, SECONDS_PER_DAY, t } from "../../core/shared";
import type { Editor, RowNote } from "../editor";
import type { Project, WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";
import { dotted, relativeTime, WARNING_ICON } from "../ui/labels";
import { isRestorable } from "./restore-flow";

/** What the disk said of each entry, by `entryKey`. Null for one that another repository has. */
const found = new Map<string, TrashItem | null>();

function entryKey({ project, worktree }: WorktreeRow): string {
  return `${project.manager.location.commonDir}\0${worktree.trash?.path ?? ""}`;
}

export function trashNotes(row: WorktreeRow): RowNote[] {
  const { trash } = row.worktree;
  if (isLive(row)) return [];
  if (!trash) return [{ tooltip: t("No longer in the trash") }];
  const item = found.get(entryKey(row));
  if (item === null)
    return [{ tooltip: t("In the trash of the repository that this one is a copy of") }];
  if (item?.state === "missing") {
    return [
      { text: t("missing"), tooltip: item.problem ?? "", icon: WARNING_ICON, flags: ["trashed"] },
    ];
  }
  const bytes = trash.bytes ?? item?.bytes;
  const size = bytes !== undefined && formatBytes(bytes);
  const expiry = relativeTime(trash.expires_at);
  const note: RowNote = isRestorable(row)
    ? {
        text: dotted(size, t("expires {0}", expiry)),
        tooltip: dotted(t("Can be restored; expires {0}", expiry), size),
        flags: ["restorable"],
      }
    : { text: dotted(size, trash.problem ? t("stuck") : t("deleting…")), flags: ["trashed"] };
  return trash.problem ? [note, { tooltip: trash.problem, icon: WARNING_ICON }] : [note];
}

/** Looks at new entries, and has one timer for the next compaction or expiry. */
export function tendTrash(editor: Editor, project: Project): void {
  let timer: NodeJS.Timeout | undefined;
  let seen = "";
  const schedule = (): void => {
    clearTimeout(timer);
    const dueAt = project.manager.removal.trashDueAt();
    if (dueAt === null) return;
    const seconds = dueAt - now() + 1;
    // A timer cannot span a month.
    timer =
      seconds > SECONDS_PER_DAY
        ? setTimeout(() => editor.inBackground(tend()), SECONDS_PER_DAY * 1000)
        : setTimeout(() => project.manager.startDueChores(), Math.max(seconds, 1) * 1000);
  };
  const tend = async (): Promise<void> => {
    schedule();
    const rows = project.rows.filter((row) => !isLive(row) && row.worktree.trash);
    const isKnown = (row: WorktreeRow): boolean =>
      (found.get(entryKey(row))?.state ?? "missing") !== "missing";
    if (!project.visible || rows.every(isKnown)) return;
    const items = await project.manager.removal.trash();
    for (const row of rows) {
      found.set(entryKey(row), items.find(({ key }) => key === row.worktree.key) ?? null);
    }
    project.redraw();
  };
  const update = (): void => {
    const state = JSON.stringify([
      project.visible,
      project.rows.flatMap((it) => it.worktree.trash ?? []),
    ]);
    if (state === seen) return;
    seen = state;
    editor.inBackground(tend());
  };
  project.own(project.onDidChange(update));
  project.own({ dispose: () => clearTimeout(timer) });
  update();
}
