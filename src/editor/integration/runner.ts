import { stripVTControlCharacters } from "node:util";
import * as vscode from "vscode";
import type { IntegrateOptions, UncommittedChoice } from "../../core/manager";
import { cancelled, t, toWtaskError, type Controls, type WtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import type { Some } from "../ui/choose";
import { someOf } from "../ui/labels";
import { ask, withProgress } from "../ui/messages";
import { askText } from "../ui/prompts";
import { saveFirst } from "../ui/save-first";
import { askAboutDivergence } from "./diverged";

/** The user's answers so far. */
type Choices = UncommittedChoice & Pick<IntegrateOptions, "diverged">;

export interface Job<T> {
  title: string;
  rows: Some<WorktreeRow>;
  /** Whether the user may go on without the uncommitted work. */
  mayLeaveOut?: boolean;
  work(choice: Choices, controls: Controls): Promise<T>;
}

const SHOW_OUTPUT = "worktreeTasks.showVerifyOutput";

/** Runs long work on worktrees, and asks for what it needs: saved files, a commit, an approval. */
export class Runner {
  private channel: vscode.OutputChannel | undefined;

  constructor(private readonly editor: Editor) {
    editor.own(vscode.commands.registerCommand(SHOW_OUTPUT, () => this.showOutput()));
  }

  async run<T>(job: Job<T>): Promise<T> {
    const { title, rows } = job;
    // What is not saved would be left out without a word.
    await saveFirst(rows);
    this.channel?.appendLine(`\n${title}`);
    const choice: Choices = {};
    for (;;) {
      try {
        return await this.withOutput(title, (controls) => job.work(choice, controls));
      } catch (thrown) {
        const error = toWtaskError(thrown);
        if (error.code === "approval_needed") await askForApproval(rows[0]);
        else if (error.code === "uncommitted_work") await this.offerToCommit(job, error, choice);
        else if (error.code === "target_diverged")
          choice.diverged = await askAboutDivergence(error);
        else throw thrown;
      }
    }
  }

  showOutput(): void {
    this.output.show(true);
  }

  private get output(): vscode.OutputChannel {
    this.channel ??= this.editor.own(
      vscode.window.createOutputChannel(t("Worktree Tasks: Verify")),
    );
    return this.channel;
  }

  private withOutput<T>(title: string, work: (controls: Controls) => Promise<T>): Promise<T> {
    const onOutput = (text: string): void => this.output.append(stripVTControlCharacters(text));
    return withProgress(title, (controls) => work({ ...controls, onOutput }), SHOW_OUTPUT);
  }

  private async offerToCommit(
    { rows, mayLeaveOut }: Job<unknown>,
    { details, message: refusal }: WtaskError,
    choice: UncommittedChoice,
  ): Promise<void> {
    const { name, path, files, suggested_message, warning } = details as {
      [Key in "name" | "path" | "suggested_message"]: string;
    } & { files: string[]; warning: string | null };
    const commit = warning ? t("Commit Anyway") : t("Commit All");
    const [edit, leave] = [t("Edit Message…"), t("Leave It Out")];
    // Asked again after Leave It Out, the refusal says why that was not possible.
    const wasLeft = choice.leaveUncommitted ?? false;
    const question = t('Commit the uncommitted work in "{0}" first?', name);
    const answer = await ask(
      warning ? `${warning} ${question}` : question,
      `${wasLeft ? refusal : someOf(files, 10)}\n\n${t("Message: {0}", suggested_message)}`,
      ...[commit, edit, ...(mayLeaveOut && !wasLeft ? [leave] : [])],
    );
    if (answer === undefined) throw cancelled();
    if (answer === leave) {
      if (rows.length === 1) choice.leaveUncommitted = true;
      else choice.leaveUncommittedIn = [...(choice.leaveUncommittedIn ?? []), path];
      return;
    }
    const message =
      answer === edit
        ? await askText({ prompt: t("Commit message"), value: suggested_message })
        : suggested_message;
    const { integration } = rows[0].project.manager;
    await this.withOutput(t("Committing in {0}", name), (controls) =>
      integration.commitAll(path, message, controls),
    );
  }
}

async function askForApproval(row: WorktreeRow): Promise<void> {
  await vscode.commands.executeCommand("worktreeTasks.approve", row);
  if (row.project.manager.setup.pendingApproval()) throw cancelled();
}
