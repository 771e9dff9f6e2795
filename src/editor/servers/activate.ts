import * as vscode from "vscode";
import type { Server } from "../../core/manager";
import { hasErrorCode, t, toWtaskError } from "../../core/shared";
import { openWtaskTerminal } from "../agents/terminals";
import type { Editor } from "../editor";
import type { WorktreeRow } from "../model/project";
import { idOf, isWorkable } from "../model/rows";
import { askApproval } from "../setup/approval";
import { chooseWorktree } from "../ui/choose";
import { showError, withProgress } from "../ui/messages";
import { pickOne } from "../ui/prompts";
import { serverNotes } from "./server-notes";

export function activateServers(editor: Editor): void {
  const choose = (args: unknown[], placeholder: string): Promise<WorktreeRow> =>
    chooseWorktree(editor.model, args, { placeholder, accepts: isWorkable, preferCurrent: true });
  editor.rowContributions.push({ notes: serverNotes });

  editor.command("openApp", async (...args) => {
    const row = await choose(args, t("Choose the worktree whose app to open"));
    try {
      await openInBrowser(await chooseAddress(await start(row)));
    } catch (error) {
      if (!hasErrorCode(error, "server_failed")) throw error;
      editor.inBackground(offerOutput(row, toWtaskError(error).message));
    }
  });

  editor.command("showServerOutput", async (...args) => {
    showOutput(await choose(args, t("Choose the worktree whose servers' output to show")));
  });

  editor.command("stopServers", async (...args) => {
    const row = await choose(args, t("Choose the worktree whose servers to stop"));
    await row.project.manager.agents.stop(idOf(row), ["servers"]);
  });
}

async function start(row: WorktreeRow): Promise<Server[]> {
  const { project, worktree } = row;
  const attempt = (): Promise<Server[]> =>
    withProgress(worktree.name, async (controls) => {
      return (await project.manager.servers.serve(idOf(row), {}, controls)).servers;
    });
  try {
    return await attempt();
  } catch (error) {
    if (!hasErrorCode(error, "approval_needed")) throw error;
    await askApproval(project);
    return attempt();
  }
}

/** The app is the only server, or the one called `web`. */
async function chooseAddress(servers: readonly Server[]): Promise<string> {
  const items = servers.flatMap(({ name, url }) =>
    url ? [{ label: name, description: url }] : [],
  );
  const app = items.length === 1 ? items[0] : items.find(({ label }) => label === "web");
  return (app ?? (await pickOne(items, t("Choose the server to open")))).description;
}

/** In a remote window, `openExternal` forwards the port of a local address. It knows none in IPv6. */
async function openInBrowser(url: string): Promise<void> {
  const known = vscode.env.remoteName ? url.replace("[::1]", "localhost") : url;
  await vscode.env.openExternal(vscode.Uri.parse(known));
}

async function offerOutput(row: WorktreeRow, message: string): Promise<void> {
  if (await showError(message, t("Show Output"))) showOutput(row);
}

function showOutput({ project, worktree }: WorktreeRow): void {
  const { mainPath, commonDir } = project.manager.location;
  openWtaskTerminal(project, {
    name: t("Servers: {0}", worktree.name),
    icon: "output",
    // Inside the worktree, it would count as a process that a removal disturbs.
    cwd: mainPath ?? commonDir,
    worktree: worktree.path,
    args: ["logs", "--follow", "--", worktree.path],
  }).show();
}
