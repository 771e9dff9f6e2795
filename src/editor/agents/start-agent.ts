import * as vscode from "vscode";
import type { Task, Worktree } from "../../core/manager";
import { AGENT_LOG, attemptEach, cancelled, printable, t } from "../../core/shared";
import { askToGoAhead } from "../commands/go-ahead";
import type { Editor } from "../editor";
import { offerHeldIssue } from "../forge/issues";
import type { Project, TaskRow, WorktreeRow } from "../model/project";
import { isWorkable, worktreeOfTask } from "../model/rows";
import { askApproval, askForVariables } from "../setup/approval";
import { createWorktree } from "../setup/create-flow";
import { chooseTasks, chooseWorktrees } from "../ui/choose";
import { inertLabel } from "../ui/inert-text";
import { taskLabel } from "../ui/labels";
import { ask } from "../ui/messages";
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
    const { project, task, worktree } = assignment;
    const titleOf = (agent: string, name: string): string =>
      printable(`${agent}: ${task ? taskLabel(task, 30) : name}`);
    let tmux = vscode.workspace.getConfiguration("worktreeTasks.agents").get<boolean>("tmux");
    const atWork = worktree?.used_by.find(({ kind }) => kind === "agent")?.label;
    if (worktree && atWork) {
      const found = await goToAgent(project, worktree, atWork, titleOf(atWork, worktree.name));
      if (found === "shown") return;
      tmux ||= found === "tmux";
    }
    const agent = atWork ?? chosen.get(project) ?? (await chooseAgent(editor, project));
    if (!atWork) chosen.set(project, agent);
    if (task && !atWork) await offerHeldIssue(project, task);
    const anyway = !!atWork || (await mayGoAhead(assignment, agent));
    const { name, path } =
      worktree ?? (await createWorktree(editor, project, { taskId: task?.id }, { open: false }));
    const flags = [`--agent=${agent}`, "--pause", ...(tmux ? ["--tmux"] : [])];
    if (anyway) flags.push("--anyway");
    const terminal = openWtaskTerminal(project, {
      name: titleOf(agent, name),
      icon: "hubot",
      cwd: path,
      args: ["agent", "start", ...flags, "--", path],
    });
    terminals.set(path, terminal);
    terminal.show();
  });
}

/** Unless it was shown, the agent is in tmux or has ended, and needs a new terminal. */
async function goToAgent(
  project: Project,
  { name, path }: Worktree,
  agent: string,
  title: string,
): Promise<"shown" | "tmux" | "ended"> {
  const { agents } = project.manager;
  const place = await agents.whereAgentIs(path);
  if (place === "log") {
    const args = ["logs", "--follow", `--server=${AGENT_LOG}`, "--", path];
    openWtaskTerminal(project, { name: title, icon: "output", cwd: path, args }).show();
    return "shown";
  }
  // After a reload, only its title tells whose terminal it is.
  const all = vscode.window.terminals;
  const open =
    all.find((it) => it === terminals.get(path)) ?? all.findLast((it) => it.name === title);
  open?.show();
  if (open) return "shown";
  if (place === "tmux") return "tmux";
  const question = t('{0} is at work in "{1}", in a terminal outside this window.', agent, name);
  const detail = t(
    "To continue here, the agent and the worktree's commands are stopped first. The files stay as they are.",
  );
  if (!(await ask(question, detail, t("Continue Here")))) throw cancelled();
  await agents.stop(path, ["commands"]);
  return "ended";
}

/** True if something is in the way, and the user goes on. */
async function mayGoAhead(
  { project, task, worktree }: Assignment,
  agent: string,
): Promise<boolean> {
  const passed = !!task && (await askToGoAhead(project.manager.tasks.obstacle(task.id, { agent })));
  if (worktree?.setup?.state !== "cancelled") return passed;
  const question = t('The setup of "{0}" was cancelled.', worktree.name);
  const detail = t("Packages or generated files may be missing. The agent is told so.");
  if (!(await ask(question, detail, t("Start Anyway")))) throw cancelled();
  return true;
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

export async function chooseAgent(editor: Editor, project: Project): Promise<string> {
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
