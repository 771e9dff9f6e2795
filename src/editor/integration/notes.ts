import type { Collision, Task, VerificationState } from "../../core/manager";
import { shorten, t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { isUsable, isWorkable } from "../model/rows";
import { inertLabel } from "../ui/inert-text";
import { FAILURE_ICON } from "../views/emphasis";
import { dotted, relativeTime, someOf, taskLabel, WARNING_ICON } from "../ui/labels";

export function rowNotes(row: WorktreeRow): RowNote[] {
  // Conflict markers would conflict with everything, and say nothing about the finished work.
  if (isUsable(row) && isUnfinished(row)) return [unfinishedNote(row)];
  if (!isWorkable(row)) return [];
  return [failureNote(row), conflictNote(row), unknownNote(row), verificationNote(row)].filter(
    (note) => note !== undefined,
  );
}

/** Git has stopped there, and waits for the user. */
export function isUnfinished(row: WorktreeRow): boolean {
  return row.worktree.paused !== null || pathsInConflict(row).length > 0;
}

export function pathsInConflict({ files }: WorktreeRow): string[] {
  return (files ?? []).filter(({ kind }) => kind === "conflicted").map(({ path }) => path);
}

function unfinishedNote(row: WorktreeRow): RowNote {
  const { paused } = row.worktree;
  const paths = pathsInConflict(row);
  const state = paused && t("{0} unfinished", paused);
  const text = dotted(state, paths.length > 0 && t("{0} in conflict", paths.length));
  return {
    text,
    tooltip: dotted(state, paths.length > 0 && t("In conflict: {0}", someOf(paths, 5))),
    icon: WARNING_ICON,
    statusBar: `$(warning) ${text}`,
    flags: ["conflicts"],
  };
}

/** The other task, or else the other worktree or the target. */
export function otherSide(row: WorktreeRow, collision: Collision): string {
  const task = taskAgainst(row, collision);
  return task ? taskLabel(task, 40) : collision.with;
}

function taskAgainst({ project }: WorktreeRow, { path }: Collision): Task | undefined {
  return path === null ? undefined : project.rowAt(path)?.task;
}

function conflictNote(row: WorktreeRow): RowNote | undefined {
  const collisions = row.worktree.conflicts ?? [];
  if (collisions.length === 0) return undefined;
  const others = someOf(
    collisions.map((collision) => {
      const task = taskAgainst(row, collision);
      return task ? `#${task.id}` : collision.with;
    }),
    1,
  );
  const paths = [...new Set(collisions.flatMap(({ files }) => files))];
  const files = someOf(
    paths.map((path) => shorten(path.split("/").at(-1) ?? path, 24)),
    1,
  );
  const text = files
    ? t("conflicts with {0} in {1}", others, files)
    : t("conflicts with {0}", others);
  return {
    text,
    tooltip: collisions
      .map((collision) =>
        t("Conflicts with {0}: {1}", otherSide(row, collision), someOf(collision.files, 5)),
      )
      .join("\n"),
    icon: WARNING_ICON,
    statusBar: `$(warning) ${inertLabel(text)}`,
    flags: ["conflicts"],
  };
}

function failureNote({ worktree }: WorktreeRow): RowNote | undefined {
  const { integration_failure: failure, busy_with } = worktree;
  if (!failure || busy_with === "integrate") return undefined;
  const causes: Record<string, string> = {
    integration_conflict: t("conflict"),
    verify_failed: t("verify failed"),
    setup_failed: t("setup failed"),
    hook_failed: t("a hook refused"),
    target_moved: t("{0} moved", failure.target),
    files_in_the_way: t("files in the way"),
  };
  const cause = causes[failure.code];
  return {
    text: cause ? t("not merged: {0}", cause) : t("not merged"),
    tooltip: t("The merge failed {0}: {1}", relativeTime(failure.at), failure.message),
    icon: WARNING_ICON,
  };
}

function unknownNote({ worktree }: WorktreeRow): RowNote | undefined {
  const unknown = worktree.conflicts_unknown;
  if (!unknown) return undefined;
  const text = t("conflicts unknown");
  return {
    text,
    tooltip: t("Conflicts could not be checked: {0}", unknown),
    statusBar: `$(question) ${text}`,
  };
}

function verificationNote({ worktree }: WorktreeRow): RowNote | undefined {
  const { verification, verified } = worktree;
  if (!verification || !verified) return undefined;
  const when = relativeTime(verification.at);
  const notes: Record<VerificationState, RowNote | undefined> = {
    none: undefined,
    unknown: undefined,
    passed: { text: t("verified"), tooltip: t("Verified {0}", when), statusBar: "$(pass)" },
    failed: {
      text: t("verify failed"),
      tooltip: t("Verification failed {0}", when),
      icon: FAILURE_ICON,
      statusBar: "$(error)",
    },
    stale: {
      text: t("changed since verify"),
      tooltip: t("Changed since it was last verified, {0}", when),
    },
  };
  return notes[verified];
}
