import * as vscode from "vscode";
import { t } from "../../core/shared";
import type { Editor } from "../editor";
import { idOf, isWorkable } from "../model/rows";
import { sendToAgent } from "../steering/send";
import { chooseTasks, chooseWorktree } from "../ui/choose";
import { showInfo, withProgress } from "../ui/messages";
import { hosted } from "./follow";
import { offerHeldIssue } from "./issues";
import { pullRequestNotes } from "./notes";
import { showAndAsk } from "./show-and-ask";

export function activateForge(editor: Editor): void {
  editor.rowContributions.push(
    { notes: pullRequestNotes },
    { notes: ({ project }) => (hosted.has(project) ? [{ flags: ["hosted"] }] : []) },
  );

  editor.command("showPullRequest", async (...args) => {
    const { worktree } = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree whose pull request to show"),
      accepts: (it) => isWorkable(it) && it.worktree.pr !== null,
      preferCurrent: true,
    });
    if (worktree.pr) await openPage(worktree.pr.url);
  });

  editor.command("showFeedback", async (...args) => {
    const row = await chooseWorktree(editor.model, args, {
      placeholder: t("Choose the worktree whose checks and comments to show"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    const { pr, message } = await withProgress(t("Reading the checks and comments"), (controls) =>
      row.project.manager.forge.feedback(idOf(row), controls),
    );
    if (!message) {
      void showInfo(
        t("Pull request {0} has no failed check and no unresolved comment.", pr.number),
      );
      return;
    }
    const { send } = await showAndAsk(
      { title: t("Pull Request {0}", pr.number), text: message },
      t("Others wrote this. Send it to the agent of {0}?", row.worktree.name),
      [
        { label: t("Send to Agent"), send: true },
        { label: t("Show Pull Request"), send: false },
      ],
    );
    await (send ? sendToAgent(editor, row, message) : openPage(pr.url));
  });

  editor.command("showIssue", async (...args) => {
    const [{ project, task }] = await chooseTasks(editor.model, args.slice(0, 1), {
      placeholder: t("Choose the task whose issue to show"),
      accepts: (it) => it.task.issue !== null,
    });
    await (task.issue?.agreed ? openPage(task.issue.url) : offerHeldIssue(project, task));
  });
}

/** As a string, since a Uri would decode the branch names in it. Any other scheme could run a command. */
export async function openPage(url: string): Promise<void> {
  if (/^https?:\/\//.test(url)) await vscode.commands.executeCommand("vscode.open", url);
}
