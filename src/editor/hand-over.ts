import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { readTextIfPresent, writeAtomically } from "../core/shared/files";
import { now } from "../core/shared/time";
import type { Editor } from "./editor";
import { foldersIn } from "./model/folders";
import type { Project } from "./model/project";
import type { WorktreeRow } from "./model/rows";

interface Parcel<Content> {
  at: number;
  repository: string;
  /** The worktree that the sender is leaving. */
  left: string;
  content: Content;
}

/** What no window has taken up by then is stale. */
const PARCEL_SECONDS = 120;

/** Carries something from a window that is about to go to the one where the user lands. */
export class HandOver<Content> {
  constructor(private readonly topic: string) {}

  send(editor: Editor, { project, worktree }: WorktreeRow, content: Content): void {
    const repository = project.manager.location.commonDir;
    const parcel: Parcel<Content> = { at: now(), repository, left: worktree.path, content };
    const file = this.fileOf(editor);
    try {
      mkdirSync(dirname(file), { recursive: true });
      writeAtomically(file, JSON.stringify(parcel), { flush: false });
    } catch (error) {
      // The window must leave all the same, and the rows still show what is left to do.
      editor.log.error(String(error));
    }
  }

  /** The user lands in a window that has just opened, or in one that gets the focus. */
  receive(editor: Editor, project: Project, take: (content: Content) => Promise<unknown>): void {
    const file = this.fileOf(editor);
    const look = async (): Promise<void> => {
      const text = readTextIfPresent(file);
      if (text === null) return;
      const { at, repository, left, content } = JSON.parse(text) as Parcel<Content>;
      const isStale = now() - at > PARCEL_SECONDS;
      const isForUs =
        repository === project.manager.location.commonDir && foldersIn(left).length === 0;
      // Of two windows that look at once, this fails in the second.
      if (isStale || isForUs) rmSync(file);
      if (isStale || !isForUs) return;
      await project.refresh();
      await take(content);
    };
    // The event also fires when the user of a focused window merely becomes active or idle.
    let wasFocused = vscode.window.state.focused;
    project.own(
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused && !wasFocused) editor.inBackground(look());
        wasFocused = focused;
      }),
    );
    editor.inBackground(look());
  }

  private fileOf({ context }: Editor): string {
    return join(context.globalStorageUri.fsPath, `${this.topic}.json`);
  }
}
