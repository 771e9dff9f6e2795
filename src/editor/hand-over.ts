import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { now } from "../core/shared";
import { readTextIfPresent, writeAtomically } from "../core/system";
import type { Editor } from "./editor";
import { foldersIn } from "./model/folders";
import type { Project, WorktreeRow } from "./model/project";

interface Parcel<Content> {
  at: number;
  repository: string;
  /** The worktree that the user is leaving or entering. */
  worktree: string;
  content: Content;
}

/** What no window has taken up by then is stale. */
const PARCEL_SECONDS = 120;

/** Carries something from this window to the one where the user lands. */
export class HandOver<Content> {
  /** `to` says whether that window is outside the row's worktree, or its own. */
  constructor(
    private readonly topic: string,
    private readonly to: "outside" | "inside" = "outside",
  ) {}

  send(
    editor: Editor,
    { project, worktree }: Pick<WorktreeRow, "project" | "worktree">,
    content: Content,
  ): void {
    const repository = project.manager.location.commonDir;
    const parcel: Parcel<Content> = { at: now(), repository, worktree: worktree.path, content };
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
    const look = async (): Promise<void> => {
      const parcel = this.collect(editor, project.manager.location.commonDir);
      if (!parcel) return;
      await project.refresh();
      await take(parcel.content);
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

  /** For a window that has just opened and knows no repository, as in Restricted Mode. */
  receiveOnOpening(editor: Editor, take: (content: Content) => Promise<unknown>): void {
    const look = async (): Promise<void> => {
      const parcel = this.collect(editor);
      if (parcel) await take(parcel.content);
    };
    editor.inBackground(look());
  }

  private collect(editor: Editor, repository?: string): Parcel<Content> | undefined {
    const file = this.fileOf(editor);
    const text = readTextIfPresent(file);
    if (text === null) return undefined;
    const parcel = JSON.parse(text) as Parcel<Content>;
    const isStale = now() - parcel.at > PARCEL_SECONDS;
    const isForUs =
      parcel.repository === (repository ?? parcel.repository) &&
      foldersIn(parcel.worktree).length > 0 === (this.to === "inside");
    // Of two windows that look at once, this fails in the second.
    if (isStale || isForUs) rmSync(file);
    return isForUs && !isStale ? parcel : undefined;
  }

  private fileOf({ context }: Editor): string {
    return join(context.globalStorageUri.fsPath, `${this.topic}.json`);
  }
}
