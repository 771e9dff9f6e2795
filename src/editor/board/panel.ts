import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { FromPage, ToPage } from "../../webview/protocol";
import type { Editor } from "../editor";
import { offerMoreActions, runAction } from "./actions";
import { Cards } from "./cards";
import { loadPage } from "./page";
import { saveDraft, textOf } from "./save";
import { Sizes } from "./sizes";

/** Changes come in bursts. */
const REDRAW_DELAY_MS = 100;

/** Keeps the board's page current while it is in sight, and runs what is asked for there. */
export class BoardPanel implements vscode.Disposable {
  private readonly sizes = new Sizes(() => this.schedule());
  private readonly owned: vscode.Disposable[];
  private edits: vscode.Disposable[] = [];
  private cards: Cards | undefined;
  private sent = "";
  /** The answer to a save that ended while the tab was hidden, and its page gone. */
  private undelivered: ToPage | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isVisible = false;

  constructor(
    private readonly editor: Editor,
    private readonly panel: vscode.WebviewPanel,
  ) {
    this.owned = [
      editor.model.onDidChange(() => this.schedule()),
      panel.onDidChangeViewState(() => this.setVisible(panel.visible)),
      panel.webview.onDidReceiveMessage((message: FromPage) =>
        editor.inBackground(this.receive(message)),
      ),
    ];
    panel.iconPath = vscode.Uri.joinPath(editor.context.extensionUri, "media", "icon.png");
    loadPage(panel.webview, editor.context.extensionUri);
    this.setVisible(panel.visible);
  }

  dispose(): void {
    this.setVisible(false);
    for (const it of [...this.owned, ...this.edits]) it.dispose();
  }

  private setVisible(visible: boolean): void {
    this.isVisible = visible;
    this.editor.sight.set("board", visible);
    if (visible) this.schedule();
    else this.sizes.stop();
  }

  private schedule(): void {
    if (!this.isVisible) return;
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.redraw();
    }, REDRAW_DELAY_MS);
  }

  private redraw(): void {
    if (!this.isVisible) return;
    for (const it of this.edits) it.dispose();
    this.edits = this.editor.model.projects.map((project) =>
      project.onDidChangeFiles((path) => {
        this.sizes.outdate(path);
        this.schedule();
      }),
    );
    this.cards = new Cards(this.editor, this.sizes);
    const content = JSON.stringify(this.cards.board);
    if (content !== this.sent)
      void this.panel.webview.postMessage({
        type: "board",
        board: this.cards.board,
      } satisfies ToPage);
    this.sent = content;
  }

  private answer(message: ToPage): void {
    this.undelivered = this.isVisible || message.type === "edit" ? undefined : message;
    if (this.isVisible) void this.panel.webview.postMessage(message);
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.type === "ready") {
      await this.editor.model.ready;
      this.sent = "";
      this.redraw();
      if (this.undelivered) this.answer(this.undelivered);
      return;
    }
    const key = message.type === "save" ? message.draft.key : message.key;
    const subject = this.cards?.subjects.get(key ?? "");
    switch (message.type) {
      case "save": {
        const answer = await this.editor.guarded(() =>
          saveDraft(this.editor, message.draft, subject),
        );
        this.redraw();
        this.answer((answer as ToPage | undefined) ?? { type: "refused", message: "" });
        return;
      }
      case "edit": {
        if (!subject?.task) return;
        const [before, heading] = [textOf(subject.task), t("Edit Task #{0}", subject.task.id)];
        this.answer({ type: "edit", draft: { key, heading, before, ...before } });
        return;
      }
      case "more":
        return subject && offerMoreActions(subject);
      case "run":
        // Only what the board offers now: the click may have been on a card that has moved on.
        if (subject?.actions.includes(message.action)) return runAction(message.action, subject);
        if (key === null && this.cards?.board.actions.some(({ id }) => id === message.action))
          await vscode.commands.executeCommand(`worktreeTasks.${message.action}`);
    }
  }
}
