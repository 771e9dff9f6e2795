import * as vscode from "vscode";
import type { Task } from "../../core/manager";
import { linesOf, printable, t } from "../../core/shared";
import type { Editor } from "../editor";
import { chooseTasks } from "../ui/choose";
import { taskLabel } from "../ui/labels";
import { askText } from "../ui/prompts";

const SCHEME = "wtask-notes";

export function addNoteCommands(editor: Editor): void {
  const { model } = editor;
  const placeholder = (): string => t("Choose a task");

  editor.command("addTaskNote", async (clicked) => {
    const [{ project, task }] = await chooseTasks(model, [clicked], {
      placeholder: placeholder(),
      accepts: () => true,
    });
    const text = await askText({
      prompt: t("Add a note to {0}", taskLabel(task)),
      validateInput: (typed) => (typed.trim() === "" ? t("A note needs some text.") : undefined),
    });
    await project.manager.tasks.addNote(task.id, text);
  });

  editor.command("showTaskNotes", async (clicked) => {
    const [{ project, task }] = await chooseTasks(model, [clicked], {
      placeholder: placeholder(),
      accepts: (row) => row.task.notes.length > 0,
    });
    const query = JSON.stringify([project.manager.location.commonDir, task.id]);
    // Plain text, so that nothing an agent wrote is rendered.
    const path = `/${t("Notes on #{0}", task.id)}.txt`;
    await vscode.window.showTextDocument(vscode.Uri.from({ scheme: SCHEME, path, query }));
  });

  const textOf = ({ query }: vscode.Uri): string => {
    const [commonDir, id] = JSON.parse(query) as [string, number];
    const project = model.projects.find((it) => it.manager.location.commonDir === commonDir);
    const task = project?.tasks.find((it) => it.id === id);
    return task ? render(task) : t("There is no task #{0}.", id);
  };
  const changed = editor.own(new vscode.EventEmitter<vscode.Uri>());
  editor.own(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => model.ready.then(() => textOf(uri)),
    }),
  );
  editor.own(
    model.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments)
        if (uri.scheme === SCHEME) changed.fire(uri);
    }),
  );
}

function render(task: Task): string {
  const notes = task.notes.map(({ author, text, at }) =>
    [
      `${printable(author)}, ${new Date(at * 1000).toLocaleString(vscode.env.language)}`,
      // Indented, so that no note can pass for another's.
      ...linesOf(text).map((line) => `  ${printable(line)}`),
    ].join("\n"),
  );
  return `${[taskLabel(task, 300), ...notes].join("\n\n")}\n`;
}
