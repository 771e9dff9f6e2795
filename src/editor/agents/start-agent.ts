import * as vscode from "vscode";
import type { Task, Worktree } from "../../core/manager";
import { attemptEach, t } from "../../core/shared";
import { askToGoAhead } from "../commands/go-ahead";
import type { Editor } from "../editor";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { isWorkable, worktreeOfTask } from "../model/rows";
import { askApproval, askForVariables } from "../setup/approval";
import { createWorktree } from "../setup/create-flow";
import { chooseTasks, chooseWorktrees } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { taskLabel } from "../ui/labels";
import { pickOne } from "../ui/prompts";
import { askForAgent } from "./first-agent";
import { openWtaskTerminal } from "./terminals";

interface Assignment {
  project: Project;
  task: Task | undefined;
  /** Undefined while the task has none. */
  worktree: Worktree | undefined;
}

const LAST_AGENT = "agents.last";

/** This window's agent terminals, by worktree path. */
const terminals = new Map<string, vscode.Terminal>();

/** Worktree, setup, then the agent. Where one is already at work, its terminal is shown. */
export async function startAgent(editor: Editor, args: unknown[]): Promise<void> {
  const chosen = new Map<Project, string>();
  const nameOf = ({ task, worktree }: Assignment): string =>
    task ? taskLabel(task, 30) : (worktree?.name ?? "");
  await attemptEach(await chooseAssignments(editor, args), nameOf, async (assignment) => {
    const { project, task } = assignment;
    const atWork = assignment.worktree?.used_by.find(({ kind }) => kind === "agent")?.label;
    const open = terminals.get(assignment.worktree?.path ?? "");
    if (atWork && open && vscode.window.terminals.includes(open)) {
      open.show();
      return;
    }
    const agent = atWork ?? chosen.get(project) ?? (await chooseAgent(editor, project));
    if (!atWork) chosen.set(project, agent);
    const anyway =
      task && !atWork && (await askToGoAhead(project.manager.tasks.obstacle(task.id, { agent })));
    const { name, path } =
      assignment.worktree ??
      (await createWorktree(editor, project, { taskId: task?.id }, { open: false }));
    const tmux = vscode.workspace.getConfiguration("worktreeTasks.agents").get<boolean>("tmux");
    const flags = [`--agent=${agent}`, "--pause", ...(tmux ? ["--tmux"] : [])];
    if (anyway) flags.push("--anyway");
    const terminal = openWtaskTerminal(project, {
      name: `${agent}: ${task ? taskLabel(task, 30) : name}`,
      icon: "hubot",
      cwd: path,
      args: ["agent", "start", ...flags, "--", path],
    });
    terminals.set(path, terminal);
    terminal.show();
  });
}

async function chooseAssignments(editor: Editor, args: unknown[]): Promise<Assignment[]> {
  const [first] = args as [string | WorktreeRow | TaskRow | undefined];
  if (typeof first === "string" || first?.kind === "worktree") {
    return chooseWorktrees(editor.model, args, {
      placeholder: t("Choose the worktree to start an agent in"),
      accepts: isWorkable,
    });
  }
  const rows = await chooseTasks(editor.model, args, {
    placeholder: t("Choose the tasks to start an agent on"),
    accepts: ({ task }) => task.status !== "completed",
    canPickMany: true,
  });
  return rows.map((row) => ({ ...row, worktree: worktreeOfTask(row)?.worktree }));
}

async function chooseAgent(editor: Editor, project: Project): Promise<string> {
  const { agents, setup } = project.manager;
  await askForVariables(project);
  if (setup.pendingApproval()?.settings.agents) await askApproval(project, t("Start Without Them"));
  const all = agents.available();
  if (all.length === 0) return askForAgent(project);
  if (all.length < 2) return agents.choose().name;
  const { globalState } = editor.context;
  const last = globalState.get<string>(LAST_AGENT);
  const items = all
    .toSorted((a, b) => Number(b.name === last) - Number(a.name === last))
    .map(({ name }) => ({ label: inertLabel(name), name }));
  const { name } = await pickOne(items, t("Choose the agent"));
  await globalState.update(LAST_AGENT, name);
  return name;
}
