import { relative } from "node:path";
import * as vscode from "vscode";
import type { ReviewComment } from "../../core/manager";
import { invalid, t } from "../../core/shared";
import { isInside, samePath, slashed } from "../../core/system";
import type { Editor } from "../editor";
import { reviewed } from "../integration/review";
import { commitOf, fileUri, revisionUri } from "../integration/revisions";
import { withFullPath } from "../integration/short-paths";
import type { WorktreeRow } from "../model/project";
import { idOf, isLinked, isWorkable } from "../model/rows";

/** A comment as its thread shows it. Its body is a plain string, so it stays text. */
export interface ShownComment extends vscode.Comment {
  body: string;
  thread: vscode.CommentThread;
  saved: Omit<ReviewComment, "id"> & { id?: string };
}

/** Shows the ledger's unsent comments as threads. The ledger has the say, so all windows agree. */
export class Threads {
  private readonly controller: vscode.CommentController;
  private readonly shown = new Map<string, ShownComment>();
  private offeredIn = "";

  constructor(private readonly editor: Editor) {
    this.controller = editor.own(
      vscode.comments.createCommentController("worktreeTasks", t("Comments for the agent")),
    );
    this.controller.options = {
      prompt: t("Comment for the agent"),
      placeHolder: t("What should the agent change?"),
    };
    editor.own(editor.model.onDidChange(() => this.follow()));
    editor.own(
      vscode.window.onDidChangeVisibleTextEditors(() => this.shown.size > 0 && this.follow()),
    );
  }

  /** The innermost worktree around a file, or around a commit's version of it. */
  rowOf(shown: vscode.Uri): WorktreeRow | undefined {
    const uri = withFullPath(shown);
    if (commitOf(uri) === undefined) return undefined;
    const [row] = this.editor.model.rows
      .filter((it) => isLinked(it) && isInside(it.worktree.path, uri.fsPath))
      .sort((a, b) => b.worktree.path.length - a.worktree.path.length);
    return row;
  }

  async add({ thread, text }: vscode.CommentReply): Promise<WorktreeRow> {
    const row = this.rowOf(thread.uri);
    const { start, end } = thread.range ?? new vscode.Range(0, 0, 0, 0);
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const lines = document.validateRange(new vscode.Range(start.line, 0, end.line, Infinity));
    const uri = withFullPath(thread.uri);
    const comment = this.fill(thread, {
      file: slashed(relative(row?.worktree.path ?? "", uri.fsPath)),
      line: start.line + 1,
      end_line: end.line + 1,
      code: document.getText(lines).replaceAll("\r\n", "\n"),
      commit: commitOf(uri) ?? null,
      text,
    });
    return this.save(comment);
  }

  /** One that cannot be kept stays open for editing, as VS Code has emptied its box by then. */
  async save(comment: ShownComment): Promise<WorktreeRow> {
    try {
      const row = this.rowOf(comment.thread.uri);
      if (!row) throw invalid("worktree_not_found", t("The worktree is no longer in the ledger."));
      const { steering } = row.project.manager;
      const saved = await steering.saveComment(idOf(row), { ...comment.saved, text: comment.body });
      await row.project.refresh();
      // The ledger's change has made a thread of its own by now.
      const twin = this.shown.get(saved.id);
      if (twin !== comment) twin?.thread.dispose();
      comment.saved = saved;
      this.shown.set(saved.id, comment);
      this.setMode(comment, vscode.CommentMode.Preview);
      return row;
    } catch (error) {
      this.setMode(comment, vscode.CommentMode.Editing);
      throw error;
    }
  }

  cancel(comment: ShownComment): void {
    if (comment.saved.id === undefined) {
      comment.thread.dispose();
      return;
    }
    comment.body = comment.saved.text;
    this.setMode(comment, vscode.CommentMode.Preview);
    this.follow();
  }

  setMode(comment: ShownComment, mode: vscode.CommentMode): void {
    comment.mode = mode;
    comment.contextValue = mode === vscode.CommentMode.Editing ? "editing" : "saved";
    comment.thread.comments = [comment];
  }

  private follow(): void {
    const { rows } = this.editor.model;
    const gone = new Set(this.shown.keys());
    for (const row of rows.filter(isLinked)) {
      for (const saved of row.worktree.comments) {
        gone.delete(saved.id);
        this.show(row, saved);
      }
    }
    for (const [id, comment] of this.shown) {
      // Text that is being edited outlasts a sending from elsewhere.
      if (!gone.has(id) || comment.mode === vscode.CommentMode.Editing) continue;
      comment.thread.dispose();
      this.shown.delete(id);
    }
    this.offerComments(
      rows
        .filter(takesComments)
        .map(({ worktree }) => worktree.path)
        .join("\0"),
    );
  }

  private show(row: WorktreeRow, saved: ReviewComment): void {
    const { id, file, commit, line, end_line, text } = saved;
    const full = commit === null ? fileUri(row, file) : revisionUri(row, commit, file);
    const before = this.shown.get(id);
    if (before?.mode === vscode.CommentMode.Editing) return;
    const uri = addressInSight(full, before?.thread.uri);
    if (before?.saved.text === text && before.thread.uri === uri) return;
    before?.thread.dispose();
    const range = new vscode.Range(line - 1, 0, end_line - 1, 0);
    const thread = this.controller.createCommentThread(uri, range, []);
    this.shown.set(id, this.fill(thread, saved));
  }

  private fill(thread: vscode.CommentThread, saved: ShownComment["saved"]): ShownComment {
    const mode = vscode.CommentMode.Preview;
    const comment = { body: saved.text, author: { name: t("You") }, mode, thread, saved };
    thread.label = t("Not sent yet");
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    this.setMode(comment, mode);
    return comment;
  }

  /** VS Code asks again for the lines of open files only when it gets a new provider. */
  private offerComments(worktrees: string): void {
    if (worktrees === this.offeredIn) return;
    this.offeredIn = worktrees;
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) => {
        const row = this.rowOf(uri);
        return row && takesComments(row) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
      },
    };
  }
}

/** A file has two addresses, and its thread goes to the one that the user is looking at. */
function addressInSight(full: vscode.Uri, last: vscode.Uri | undefined): vscode.Uri {
  const leadsThere = (uri: vscode.Uri): boolean =>
    samePath(withFullPath(uri).fsPath, full.fsPath) &&
    commitOf(withFullPath(uri)) === commitOf(full);
  const visible = vscode.window.visibleTextEditors.map((it) => it.document.uri).filter(leadsThere);
  const stays =
    last &&
    leadsThere(last) &&
    (visible.length === 0 || visible.some((it) => it.scheme === last.scheme));
  return stays ? last : (visible[0] ?? full);
}

/** Whoever only edits in their own worktree gets no mark in the margin. */
function takesComments(row: WorktreeRow): boolean {
  const { agent, comments, path } = row.worktree;
  const isWanted = !row.current || agent !== null || comments.length > 0 || reviewed.has(path);
  return isWorkable(row) && isWanted;
}
