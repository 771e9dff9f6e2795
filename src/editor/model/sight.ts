import * as vscode from "vscode";

/** Whether any view of the worktrees is in sight. While none is, their state is not kept current. */
export class Sight implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<boolean>();
  private readonly views = new Set<string>();

  readonly onDidChange = this.changed.event;

  get visible(): boolean {
    return this.views.size > 0;
  }

  set(view: "tree" | "board", visible: boolean): void {
    const before = this.visible;
    if (visible) this.views.add(view);
    else this.views.delete(view);
    if (this.visible !== before) this.changed.fire(this.visible);
  }

  dispose(): void {
    this.changed.dispose();
  }
}
