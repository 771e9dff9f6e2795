import * as vscode from "vscode";
import type { Worktree } from "../../core/manager";
import { cancelled, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { isOwn, isUsable } from "../model/rows";
import { inertMessage } from "../ui/inert-text";
import { ask, showInfo, showWarning } from "../ui/messages";
import { askApproval } from "./approval";
import { askFirstQuestion } from "./first-question";
import { isSettingUp, outdatedSentence, setupProblem } from "./setup-notes";
import { openSetupTerminal } from "./setup-terminal";

/** The worktrees whose running setup this window shows. */
const shown = new Set<string>();

/** Asks for whatever trust and approval it takes, starts setup, and shows it. Does not wait for it. */
export async function runSetup(
  editor: Editor,
  project: Project,
  worktree: Worktree,
): Promise<void> {
  const { path, pull_request } = worktree;
  if (!isSettingUp(worktree)) {
    const trust = pull_request?.trusted === false;
    if (trust) await askTrust(pull_request.number);
    await askFirstQuestion(project, includeGlobsOf(project).length > 0, { again: true });
    await askApproval(project, t("Set Up Without Them"));
    await project.manager.setup.start(path, { trust, includeGlobs: includeGlobsOf(project) });
  }
  showSetupProgress(editor, project, worktree);
}

/** In a worktree's own window: shows its setup whoever started it, and says once if it needs attention. */
export function watchOwnSetup(editor: Editor, project: Project): void {
  const greeted = new Set<string>();
  const look = (): void => {
    for (const { worktree } of project.rows.filter((row) => isOwn(row) && isUsable(row))) {
      if (isSettingUp(worktree)) showSetupProgress(editor, project, worktree);
      else if (!greeted.has(worktree.path)) editor.inBackground(mentionOnce(editor, worktree));
      greeted.add(worktree.path);
    }
  };
  project.own(project.onDidChange(look));
  look();
}

/** The live output in a terminal, and a notification to cancel from. */
export function showSetupProgress(editor: Editor, project: Project, worktree: Worktree): void {
  const { name, path } = worktree;
  if (shown.has(path)) return;
  shown.add(path);
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: inertMessage(t("Setting up {0}", name)),
    cancellable: true,
  };
  const finished = vscode.window.withProgress(options, async (progress, token) => {
    const showStep = (): void =>
      progress.report({ message: inertMessage(project.rowAt(path)?.worktree.setup?.step ?? "") });
    const listener = project.onDidChange(showStep);
    showStep();
    token.onCancellationRequested(() => editor.inBackground(project.manager.setup.cancel(path)));
    try {
      return await openSetupTerminal(editor, project, worktree);
    } finally {
      listener.dispose();
      // Until the rows know that it has ended, they would have it shown again.
      await project.refresh().finally(() => shown.delete(path));
    }
  });
  editor.inBackground(
    finished.then(async (after) => {
      if (!after.setup)
        await showInfo(t("No setup commands are configured, so none ran in {0}.", name));
      else if (after.setup.state === "done" && after.packages === "outdated")
        await mentionOutdated(after);
      else if (after.setup.state === "done")
        vscode.window.setStatusBarMessage(
          `$(check) ${inertMessage(t("{0} is ready", name))}`,
          10_000,
        );
      else if (after.setup.state !== "cancelled") await mention(editor, after);
    }),
  );
}

/** VS Code's own setting for the ignored files that a worktree gets. */
export function includeGlobsOf({ manager }: Project): string[] {
  const scope = vscode.Uri.file(manager.location.openedFrom);
  const globs = vscode.workspace
    .getConfiguration("git", scope)
    .get<unknown>("worktreeIncludeFiles");
  return Array.isArray(globs)
    ? globs.filter((it): it is string => typeof it === "string" && it !== "")
    : [];
}

async function askTrust(number: number): Promise<void> {
  const detail = t(
    "It gets your ignored files, such as .env, and setup runs its code with your rights. Read its changes first.",
  );
  if (!(await ask(t("Trust pull request {0}?", number), detail, t("Trust and Set Up"))))
    throw cancelled();
}

async function mentionOnce(editor: Editor, worktree: Worktree): Promise<void> {
  if (editor.context.workspaceState.get(mentionKey(worktree)) !== worktree.setup?.state)
    await mention(editor, worktree);
}

async function mention(editor: Editor, worktree: Worktree): Promise<void> {
  const problem = setupProblem(worktree);
  if (!problem) return;
  await editor.context.workspaceState.update(mentionKey(worktree), worktree.setup?.state);
  const hasRun = worktree.setup?.state !== "pending";
  const run = hasRun ? t("Run Setup Again") : t("Run Setup…");
  const answer = await showWarning(problem.sentence, run, ...(hasRun ? [t("Show Output")] : []));
  if (answer)
    await vscode.commands.executeCommand(
      `worktreeTasks.${answer === run ? "runSetup" : "showSetupOutput"}`,
      worktree.path,
    );
}

async function mentionOutdated(worktree: Worktree): Promise<void> {
  const install = t("Install Packages");
  const answer = await showWarning(outdatedSentence(worktree), install, t("Show Output"));
  if (answer)
    await vscode.commands.executeCommand(
      `worktreeTasks.${answer === install ? "installPackages" : "showSetupOutput"}`,
      worktree.path,
    );
}

function mentionKey({ key }: Worktree): string {
  return `setupMentioned.${String(key)}`;
}
