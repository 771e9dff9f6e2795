import type { Worktree } from "../../core/manager";
import { shorten, t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isLive } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { someOf } from "../ui/labels";

const NAME_LENGTH = 24;

/** What stands on what. A parent that has landed is not among a worktree's `parents`. */
export function stackNotes(row: WorktreeRow): RowNote[] {
  return [parentNote(row), childNote(row)].filter((note) => note !== undefined);
}

function parentNote(row: WorktreeRow): RowNote | undefined {
  const { parents, stands_on } = row.worktree;
  if (!isLive(row) || parents.length === 0) return undefined;
  const live = row.project.rows.filter(isLive).map(({ worktree }) => worktree);
  const label = (name: string, shown: string): string =>
    live.some((it) => it.name === name && stands_on.some(({ key }) => key === it.key))
      ? shown
      : t("{0} (removed)", shown);
  const short = parents.map((name) => label(name, shorten(name, NAME_LENGTH)));
  const text = t("on {0}", someOf(short, 2));
  return {
    text,
    tooltip: t(
      "Builds on {0}, which must be merged first",
      parents.map((it) => label(it, it)).join(", "),
    ),
    statusBar: `$(layers) ${inertLabel(text)}`,
    flags: ["stacked"],
  };
}

function childNote({ project, worktree }: WorktreeRow): RowNote | undefined {
  const names = project.rows
    .filter((it) => isLive(it) && buildsOn(it.worktree, worktree))
    .map((it) => it.worktree.name);
  if (names.length === 0) return undefined;
  return {
    aside: t("under {0}", someOf(names, 2)),
    tooltip: t("Built on by {0}", names.join(", ")),
  };
}

/** A name can be used again, so the key has to match too. */
export function buildsOn(child: Worktree, { key, name }: Worktree): boolean {
  return child.parents.includes(name) && child.stands_on.some((it) => it.key === key);
}
