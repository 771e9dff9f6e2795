import * as vscode from "vscode";
import type { Host } from "../../core/manager";
import type { WtaskError } from "../../core/shared";
import { canonical, isInside } from "../../core/system";
import { discoverRepositories, type FoundRepository } from "./discovery";
import { windowFolders } from "./folders";
import { Project, type WorktreeRow } from "./project";

/** The window's repositories. In Restricted Mode there are none, so that no git runs. */
export class WorkspaceModel implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly projectListeners: ((project: Project) => void)[] = [];
  private readonly subscriptions: vscode.Disposable[];
  private initWatchers: vscode.Disposable[] = [];
  private visible = false;

  readonly onDidChange = this.changed.event;
  projects: readonly Project[] = [];
  problem: WtaskError | null = null;
  loaded = false;
  ready: Promise<void> = Promise.resolve();

  constructor(private readonly host: Host) {
    const { workspace } = vscode;
    this.subscriptions = [
      this.changed,
      workspace.onDidChangeWorkspaceFolders(() => void this.rediscover()),
      workspace.onDidGrantWorkspaceTrust(() => void this.rediscover()),
      workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration("git.path")) void this.rediscover();
      }),
      workspace.onDidSaveTextDocument(({ uri }) => this.fileSaved(uri)),
    ];
    void this.rediscover();
  }

  get rows(): WorktreeRow[] {
    return this.projects.flatMap((project) => project.rows);
  }

  /** Of the window's checkouts, the one that holds the active editor, else the first. */
  get activeRow(): WorktreeRow | undefined {
    const open = this.projects.flatMap((project) =>
      project.openCheckouts.flatMap((path) => project.rowAt(path) ?? []),
    );
    const uri = vscode.window.activeTextEditor?.document.uri;
    if (open.length < 2 || uri?.scheme !== "file") return open[0];
    const file = canonical(uri.fsPath);
    const around = open.filter(({ worktree }) => isInside(worktree.path, file));
    return around.sort((a, b) => b.worktree.path.length - a.worktree.path.length)[0] ?? open[0];
  }

  /** Calls back for each repository that is or gets opened, once its rows are listed. */
  forEachProject(listener: (project: Project) => void): void {
    this.projectListeners.push(listener);
    this.projects.forEach(listener);
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    for (const project of this.projects) {
      project.setVisible(visible);
      project.redraw();
    }
  }

  rediscover(): Promise<void> {
    const discover = (): Promise<void> => this.discover();
    this.ready = this.ready.then(discover, discover);
    return this.ready;
  }

  dispose(): void {
    for (const owned of [...this.projects, ...this.subscriptions, ...this.initWatchers]) {
      owned.dispose();
    }
  }

  private async discover(): Promise<void> {
    if (!vscode.workspace.isTrusted) return;
    const { repositories, problem } = await discoverRepositories(this.host);
    const before = this.projects;
    const projects = await Promise.all(repositories.map((found) => this.projectFor(found)));
    for (const gone of before.filter((project) => !projects.includes(project))) gone.dispose();
    this.projects = projects;
    this.problem = problem;
    this.loaded = true;
    this.watchForInit();
    this.changed.fire();
    for (const added of projects.filter((project) => !before.includes(project))) {
      for (const listener of this.projectListeners) listener(added);
    }
  }

  private async projectFor({ manager, openCheckouts }: FoundRepository): Promise<Project> {
    const same = this.projects.find(
      (project) =>
        project.manager.location.commonDir === manager.location.commonDir &&
        project.openCheckouts.join("\0") === openCheckouts.join("\0"),
    );
    if (same) return same;
    const project = new Project(manager, openCheckouts);
    project.onDidChange(() => this.changed.fire());
    await project.refresh();
    project.setVisible(this.visible);
    manager.startDueChores();
    return project;
  }

  /** Notices `git init` in a window that has no repository yet. */
  private watchForInit(): void {
    for (const watcher of this.initWatchers) watcher.dispose();
    this.initWatchers = (this.projects.length > 0 ? [] : windowFolders()).map((folder) => {
      const pattern = new vscode.RelativePattern(folder, ".git");
      const watcher = vscode.workspace.createFileSystemWatcher(pattern, false, true, true);
      // The folder appears before git has filled it.
      watcher.onDidCreate(() => setTimeout(() => void this.rediscover(), 500));
      return watcher;
    });
  }

  private fileSaved(uri: vscode.Uri): void {
    if (uri.scheme !== "file") return;
    for (const project of this.projects) project.fileSaved(canonical(uri.fsPath));
  }
}
