import { hasErrorCode, t, toWtaskError, WtaskError } from "../../core/shared";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { sendButton, sendFailureToAgent } from "../steering/send";
import { chooseWorktrees } from "../ui/choose";
import { eachRow } from "../ui/each-row";
import { showError, showInfo, showWarning } from "../ui/messages";
import { configureVerify } from "./configure-verify";
import type { Runner } from "./runner";

export function addVerifyCommand(editor: Editor, runner: Runner): void {
  editor.command("verify", async (...args) => {
    const rows = await chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree to verify"),
      accepts: isWorkable,
      preferCurrent: true,
    });
    await eachRow(rows, (row) => verify(editor, runner, row));
  });
}

async function verify(editor: Editor, runner: Runner, row: WorktreeRow): Promise<void> {
  const { name } = row.worktree;
  try {
    const { state } = await runner.run({
      title: t("Verifying {0}", name),
      rows: [row],
      work: (_, controls) => row.project.manager.integration.verify(idOf(row), controls),
    });
    if (state === "passed") void showInfo(t('"{0}" passed.', name));
    if (state === "stale")
      void showWarning(t('"{0}" passed, but its files changed meanwhile. Verify it again.', name));
    if (state === "none") editor.inBackground(offerToConfigure(editor, runner, row));
  } catch (error) {
    if (!hasErrorCode(error, "verify_failed")) throw error;
    runner.showOutput();
    editor.inBackground(offerToSend(editor, row, toWtaskError(error)));
  }
}

async function offerToSend(editor: Editor, row: WorktreeRow, error: WtaskError): Promise<void> {
  if (await showError(error.message, ...sendButton(row)))
    await editor.guarded(() => sendFailureToAgent(editor, row, { error }));
}

async function offerToConfigure(editor: Editor, runner: Runner, row: WorktreeRow): Promise<void> {
  const message = t(
    '"{0}" was not verified, because no verify commands are configured.',
    row.worktree.name,
  );
  if (!(await showInfo(message, t("Configure")))) return;
  await editor.guarded(async () => {
    await configureVerify(row);
    await verify(editor, runner, row);
  });
}
