import * as vscode from "vscode";
import { cancelled, shorten, t } from "../../core/shared";
import type { Editor, RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { chooseWorktree } from "../ui/choose";
import { WARNING_ICON } from "../ui/labels";
import { ask, showInfo } from "../ui/messages";
import { askText } from "../ui/prompts";
import { sendFailureToAgent, sendToAgent, sendWith } from "./send";
import { Threads, type ShownComment } from "./threads";

export function activateSteering(editor: Editor): void {
  editor.rowContributions.push({ notes: steeringNotes });
  addCommentCommands(editor, new Threads(editor));
  const choose = (args: unknown[]): Promise<WorktreeRow> =>
    chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree whose agent to tell"),
      accepts: isWorkable,
      preferCurrent: true,
    });

  editor.command("sendToAgent", async (...args) => {
    const row = await choose(args);
    if (row.worktree.comments.length > 0) return sendComments(editor, row);
    const text = await askText({
      prompt: t("A message for the agent of {0}", row.worktree.name),
      value: drafts.get(idOf(row)),
      ignoreFocusOut: true,
    });
    if (text.trim() === "") throw cancelled();
    drafts.set(idOf(row), text);
    await sendToAgent(editor, row, text);
    drafts.delete(idOf(row));
  });
  editor.command("sendFailure", async (...args) => sendFailureToAgent(editor, await choose(args)));
  editor.command("discardMessages", async (...args) => {
    const row = await choose(args);
    const { steering } = row.project.manager;
    const texts = (await steering.waitingMessages(idOf(row))).map(({ text }) => shorten(text, 200));
    if (texts.length === 0)
      return void showInfo(t('No message waits for the agent of "{0}".', row.worktree.name));
    if (await ask(t("Discard these messages?"), texts.join("\n\n"), t("Discard")))
      await steering.waitingMessages(idOf(row), { clear: true });
  });
  editor.command("sendAgain", async (...args) => {
    const row = await choose(args);
    await sendWith(editor, row, (options) =>
      row.project.manager.steering.sendQueued(idOf(row), { ...options, again: true }),
    );
  });
}

/** Messages that could not be sent, for the next try. */
const drafts = new Map<string, string>();

function addCommentCommands(editor: Editor, threads: Threads): void {
  editor.command("addComment", (reply) => threads.add(reply as vscode.CommentReply));
  editor.command("addCommentAndSend", async (reply) =>
    sendComments(editor, await threads.add(reply as vscode.CommentReply)),
  );
  editor.command("sendComments", (thread) => {
    const row = threads.rowOf((thread as vscode.CommentThread).uri);
    return row && sendComments(editor, row);
  });
  editor.command("editComment", (comment) =>
    threads.setMode(comment as ShownComment, vscode.CommentMode.Editing),
  );
  editor.command("saveComment", (comment) => threads.save(comment as ShownComment));
  editor.command("cancelComment", (comment) => threads.cancel(comment as ShownComment));
  editor.command("deleteComment", async (comment) => {
    const { thread, saved } = comment as ShownComment;
    const row = threads.rowOf(thread.uri);
    if (row && saved.id) await row.project.manager.steering.deleteComment(idOf(row), saved.id);
  });
}

function sendComments(editor: Editor, row: WorktreeRow): Promise<void> {
  return sendWith(editor, row, (options) =>
    row.project.manager.steering.sendComments(idOf(row), options),
  );
}

function steeringNotes(row: WorktreeRow): RowNote[] {
  if (!isWorkable(row)) return [];
  const { agent, comments, messages, verified, integration_failure } = row.worktree;
  const notes: RowNote[] = agent ? [{ flags: ["agent"] }] : [];
  if (verified === "failed" || integration_failure) notes.push({ flags: ["failing"] });
  if (comments.length > 0) {
    const text =
      comments.length === 1 ? t("1 comment to send") : t("{0} comments to send", comments.length);
    notes.push({ text, statusBar: `$(comment) ${comments.length}`, flags: ["commented"] });
  }
  if (messages.queued > 0) {
    const text =
      messages.queued === 1 ? t("1 message queued") : t("{0} messages queued", messages.queued);
    notes.push({ text, flags: ["undelivered"] });
  }
  if (messages.unanswered > 0) {
    notes.push({
      text: t("message unanswered"),
      tooltip: t("The agent failed or was stopped after it got your message."),
      icon: WARNING_ICON,
      flags: ["undelivered"],
    });
  }
  return notes;
}
