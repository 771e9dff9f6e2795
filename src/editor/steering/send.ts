import type { SendOptions, Sent } from "../../core/manager";
import { hasErrorCode, t, type Controls, type WtaskError } from "../../core/shared";
import { chooseAgent } from "../agents/start-agent";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";
import { showInfo, withProgress } from "../ui/messages";
import { saveFirst } from "../ui/save-first";

const NO_AGENT = ["agent_needed", "no_agent", "agents_unapproved"] as const;

export function sendToAgent(editor: Editor, row: WorktreeRow, text: string): Promise<void> {
  return sendWith(editor, row, (options) =>
    row.project.manager.steering.send(idOf(row), text, options),
  );
}

/** For a message about a failure. Whoever works without an agent is not offered one. */
export function sendButton(row: WorktreeRow | undefined): string[] {
  return row?.worktree.agent ? [t("Send to Agent")] : [];
}

/** `error` is a failed verification that the user has just been shown. */
export function sendFailureToAgent(
  editor: Editor,
  row: WorktreeRow,
  failure: { error?: WtaskError; mergedWith?: string } = {},
): Promise<void> {
  return sendWith(editor, row, (options, controls) =>
    row.project.manager.steering.sendFailure(idOf(row), { ...options, ...failure }, controls),
  );
}

/** Asks for an agent only where none has worked yet. The turn runs on without this window. */
export async function sendWith(
  editor: Editor,
  row: WorktreeRow,
  send: (options: SendOptions, controls: Controls) => Promise<Sent>,
): Promise<void> {
  // The agent reads the disk.
  await saveFirst([row]);
  const attempt = (agent?: string): Promise<Sent> =>
    withProgress(t("Sending to the agent of {0}", row.worktree.name), (controls) =>
      send({ agent, background: true }, controls),
    );
  const { name, agent, delivery } = await attempt().catch(async (error: unknown) => {
    if (!hasErrorCode(error, ...NO_AGENT)) throw error;
    return attempt(await chooseAgent(editor, row.project));
  });
  void showInfo(
    delivery === "queued" || agent === null
      ? t('Queued for the agent of "{0}".', name)
      : t('Sending to {0} in "{1}".', agent, name),
  );
}
