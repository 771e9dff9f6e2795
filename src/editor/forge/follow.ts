import * as vscode from "vscode";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

/** Just over the core's own minute, so that no turn is passed over. */
const INTERVAL_MS = 61_000;

/** Keeps the rows' pull requests current, for as long as the view or the board is in sight. */
export function followPullRequests(editor: Editor): void {
  editor.model.forEachProject((project) => {
    let following: vscode.Disposable | undefined;
    const adapt = (): void => {
      following?.dispose();
      following = editor.sight.visible ? follow(editor, project) : undefined;
    };
    project.own(editor.sight.onDidChange(adapt));
    project.own(new vscode.Disposable(() => void following?.dispose()));
    adapt();
  });
}

/** The projects whose host can be asked, as last seen. */
export const hosted = new WeakSet<Project>();

function follow(editor: Editor, project: Project): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  let isStopped = false;
  const ask = async (): Promise<void> => {
    const { forge } = project.manager;
    const wasHosted = hosted.has(project);
    if (await forge.available()) hosted.add(project);
    else if (!hosted.delete(project)) return;
    if (!wasHosted) project.redraw();
    if (!isStopped) await forge.refresh();
    // The answer's age has changed, if nothing else has.
    if (!isStopped) project.redraw();
  };
  const turn = (): void =>
    editor.inBackground(
      ask().finally(() => {
        if (!isStopped) timer = setTimeout(turn, INTERVAL_MS);
      }),
    );
  turn();
  return new vscode.Disposable(() => {
    isStopped = true;
    clearTimeout(timer);
  });
}
