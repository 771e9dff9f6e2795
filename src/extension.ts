import type * as vscode from "vscode";
import { activateAgents } from "./editor/agents/activate";
import { createApi, type WorktreeTasksApi } from "./editor/api";
import { activateBoard } from "./editor/board/activate";
import { addEnterCommands } from "./editor/commands/enter";
import { addExitCommands } from "./editor/commands/exit";
import { addRowCommands } from "./editor/commands/rows";
import { addStatusActions } from "./editor/commands/status-actions";
import { addTaskCommands } from "./editor/commands/tasks";
import { Editor } from "./editor/editor";
import { activateForge } from "./editor/forge/activate";
import { activateIntegration } from "./editor/integration/activate";
import { activateMenus } from "./editor/menus/activate";
import { activateRemoval } from "./editor/removal/activate";
import { activateServers } from "./editor/servers/activate";
import { activateSetup } from "./editor/setup/activate";
import { activateSteering } from "./editor/steering/activate";
import { showTrustTip } from "./editor/trust-tip";
import { activateUpkeep } from "./editor/upkeep/activate";
import { showSpareNote } from "./editor/views/spare-note";
import { showStatusBar } from "./editor/views/status-bar";
import { showTasksView } from "./editor/views/tasks-view";
import { publishWelcomeState } from "./editor/views/welcome";
import { showWorktreesView } from "./editor/views/worktrees-view";
import { activateWork } from "./editor/work/activate";

export function activate(context: vscode.ExtensionContext): WorktreeTasksApi {
  const started = performance.now();
  const editor = new Editor(context);
  for (const add of [
    addEnterCommands,
    addExitCommands,
    addRowCommands,
    addTaskCommands,
    addStatusActions,
    activateUpkeep,
    activateAgents,
    activateSetup,
    activateIntegration,
    activateSteering,
    activateForge,
    activateWork,
    activateServers,
    activateRemoval,
    activateMenus,
    showSpareNote,
    showWorktreesView,
    showTasksView,
    activateBoard,
    publishWelcomeState,
    showTrustTip,
  ]) {
    add(editor);
  }
  const statusBar = showStatusBar(editor);
  return createApi(editor.model, statusBar, performance.now() - started);
}
