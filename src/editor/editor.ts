import * as vscode from "vscode";
import type { GitCall, Host } from "../core/manager";
import { printable, t, useTranslator } from "../core/shared";
import type { TaskRow, WorktreeRow } from "./model/project";
import { Sight } from "./model/sight";
import { WorkspaceModel } from "./model/workspace-model";
import { unlessRepeated, type Call } from "./ui/double-click";
import { reportError } from "./ui/errors";
import { showWarning } from "./ui/messages";

/** What a feature has to say about a worktree. */
export interface RowNote {
  /** A few words in a child row, and in the row itself if they are the most urgent. */
  text?: string;
  /** The same for what needs no attention: it is never in the row itself. */
  aside?: string;
  tooltip?: string;
  /** Replaces the row's icon. `views/emphasis.ts` chooses among several. */
  icon?: vscode.ThemeIcon;
  /** Added to the status bar of the worktree's own window. May hold `$(icons)`. */
  statusBar?: string;
  /** Words for the `when` clauses of menus. */
  flags?: string[];
}

export interface RowContribution {
  /** Called for every row on every change, so it only reads what is already known. */
  notes?(row: WorktreeRow): RowNote[];
  /** What a row with changes expands to. */
  children?(row: WorktreeRow): Promise<vscode.TreeItem[]>;
}

/** What every feature of the extension is given. */
export class Editor {
  readonly log: vscode.LogOutputChannel;
  readonly model: WorkspaceModel;
  readonly sight = new Sight();
  readonly rowContributions: RowContribution[] = [];
  readonly trees: vscode.TreeView<unknown>[] = [];
  private commandsUnderWay = 0;

  constructor(readonly context: vscode.ExtensionContext) {
    useTranslator(vscode.l10n.t);
    this.log = this.own(vscode.window.createOutputChannel("Worktree Tasks", { log: true }));
    const host: Host = {
      cliScript: context.asAbsolutePath("dist/cli.js"),
      onGitCall: (call) => this.log.info(describeCall(call)),
      onWarning: (message) => {
        this.log.warn(message);
        // What goes wrong in the background shows in the rows instead.
        if (this.commandsUnderWay > 0) void showWarning(message);
      },
    };
    this.model = this.own(new WorkspaceModel(host));
    this.own(this.sight).onDidChange((visible) => this.model.setVisible(visible));
  }

  /** Disposes of it with the extension. */
  own<T extends vscode.Disposable>(disposable: T): T {
    this.context.subscriptions.push(disposable);
    return disposable;
  }

  /** Registers `worktreeTasks.<name>`. */
  command(name: string, run: (...args: unknown[]) => unknown): void {
    const handler = (...args: unknown[]): Promise<unknown> =>
      unlessRepeated(this.callOf(name, args[0]), () =>
        this.guarded(() => run(...this.withSelection(args))),
      );
    this.own(vscode.commands.registerCommand(`worktreeTasks.${name}`, handler));
  }

  /** For all that the user asks for: checks trust, shows what goes wrong, and reads the rows again. */
  async guarded(work: () => unknown): Promise<unknown> {
    if (!vscode.workspace.isTrusted) return askForTrust();
    await this.model.ready;
    this.commandsUnderWay++;
    try {
      return await work();
    } catch (error) {
      void reportError(this.log, error);
      return undefined;
    } finally {
      this.commandsUnderWay--;
      // After a failure too: it may have changed something.
      for (const project of this.model.projects) this.inBackground(project.afterCommand());
    }
  }

  /** For work that nobody asked for or waits for: a failure goes to the log. */
  inBackground(work: PromiseLike<unknown>): void {
    work.then(undefined, (error: unknown) => this.log.error(String(error)));
  }

  notesOf(row: WorktreeRow): RowNote[] {
    return this.rowContributions.flatMap((contribution) => contribution.notes?.(row) ?? []);
  }

  /** A row is made anew with each change, so two clicks on it may bring different objects. */
  private callOf(command: string, given: unknown): Call {
    const row = given as WorktreeRow | TaskRow | undefined;
    if (row?.kind === "worktree") return { command, target: row.worktree.path, isOnRow: true };
    if (row?.kind === "task") {
      const target = `${row.project.manager.location.commonDir}#${row.task.id}`;
      return { command, target, isOnRow: true };
    }
    const { thread, project } = (given ?? {}) as { thread?: unknown; project?: unknown };
    return { command, target: thread ?? project ?? given, isOnRow: false };
  }

  /** A menu passes the clicked row and the selection, but a key binding only the focused row. */
  private withSelection(args: unknown[]): unknown[] {
    const tree = args.length === 1 && this.trees.find((it) => it.selection.includes(args[0]));
    return tree ? [...args, tree.selection] : args;
  }
}

async function askForTrust(): Promise<void> {
  const manage = t("Manage Workspace Trust");
  const message = t("Worktree Tasks runs git only in a folder that you trust.");
  if (await showWarning(message, manage)) {
    await vscode.commands.executeCommand("workbench.trust.manage");
  }
}

function describeCall({ args, cwd, milliseconds, exitCode }: GitCall): string {
  const outcome = exitCode === 0 ? "" : `, exit ${exitCode ?? "unknown"}`;
  return printable(`git ${args.join(" ")} [${milliseconds.toFixed(0)} ms${outcome}] in ${cwd}`);
}
