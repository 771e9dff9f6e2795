import type { Editor } from "../editor";
import { isLinked, isLive, isUsable, isWorkable } from "../model/rows";
import { isRestorable } from "../removal/restore-flow";
import { mergesIntoMain, trueKeys, updatesFromMain } from "./flags";

/** The words by which package.json offers a command only if it has something to act on. */
export function windowFacts(editor: Editor): string[] {
  const { rows, projects } = editor.model;
  const workable = rows.filter(isWorkable);
  const targeted = workable.filter(({ worktree }) => worktree.target !== null);
  const linked = rows.filter(isLinked).map(({ worktree }) => worktree);
  const removed = rows.filter((row) => !isLive(row)).map(({ worktree }) => worktree);
  const tasks = projects.flatMap((project) => project.tasks);
  const unfinished = tasks.filter(({ status }) => status !== "completed");
  const flags = rows.flatMap((row) => editor.notesOf(row).flatMap((note) => note.flags ?? []));
  const facts = trueKeys({
    remote: projects.some(({ hasRemote }) => hasRemote),
    linked: linked.length > 0,
    active: linked.some(({ status }) => status === "active"),
    elsewhere: rows.some((row) => isUsable(row) && !row.current),
    unhealthy: linked.some(({ health }) => health !== "ok"),
    locked: linked.some(({ locked }) => locked),
    unlocked: linked.some(({ locked }) => !locked),
    hasSetup: rows.some((row) => isUsable(row) && row.worktree.setup !== null),
    busy: rows.some(({ worktree }) => worktree.used_by.some(({ kind }) => kind !== "window")),
    onlyIntoMain: targeted.length > 0 && targeted.every(mergesIntoMain),
    onlyFromMain: targeted.length > 0 && targeted.every(updatesFromMain),
    restorable: rows.some(isRestorable),
    trashed: removed.some(({ trash }) => trash !== null),
    leftBranch: removed.some(({ branch }) => branch !== null),
    task: tasks.length > 0,
    unfinished: unfinished.length > 0,
    pending: unfinished.some(({ status }) => status === "pending"),
    completed: tasks.length > unfinished.length,
    enterable: unfinished.length > 0 || tasks.some(({ worktree }) => worktree !== null),
    unclaimed: unfinished.some(({ owner }) => owner === null),
    releasable: tasks.some(({ owner, status }) => owner !== null || status === "in_progress"),
    bound: tasks.some(({ worktree }) => worktree !== null),
    unbound: unfinished.some(({ worktree }) => worktree === null),
    noted: tasks.some(({ notes }) => notes.length > 0),
    attempted: tasks.some(({ attempts }) => attempts.length > 0),
    fromIssue: tasks.some(({ issue }) => issue !== null),
  });
  return [...new Set([...facts, ...flags])].sort();
}
