import { addTeammateFileTools } from "./file-tools";
import { withNotes } from "./task-tools";
import { noteText, taskId, taskWithNotes } from "./schemas";
import { runShell, shellInput, shellOutput } from "./shell-tool";
import type { Toolbox } from "./toolbox";

/** The owner is the server's own. No tool takes one, so a teammate cannot act as another. */
export function addTeammateTools(tools: Toolbox, owner: string): void {
  addClaimTools(tools, owner);
  addTeammateFileTools(tools, owner);
  addShellTool(tools, owner);
}

function addClaimTools(tools: Toolbox, owner: string): void {
  const { agents, tasks } = tools.manager;
  const ownTask = {
    task_id: taskId.optional().describe("By default, the task that you have claimed."),
  };

  tools.add("task_claim", {
    description:
      "Claim a task, one at a time. It gets a worktree if it has none, and the file tools and bash then work there.",
    effect: "setsUp",
    input: { task_id: taskId },
    output: taskWithNotes,
    call: async (input, controls) =>
      withNotes(await agents.claimNext(owner, input.task_id, controls)),
  });

  tools.add("task_note", {
    description:
      "Add a note to a task, for the user and other agents: a finding, a question or a result.",
    effect: "adds",
    input: { text: noteText, ...ownTask },
    output: taskWithNotes,
    call: async (input) => withNotes(await tasks.addTeammateNote(owner, input.text, input.task_id)),
  });

  tools.add("task_complete", {
    description:
      "Mark your task as completed. Its worktree stays yours until you release it or claim another.",
    effect: "adds",
    input: ownTask,
    output: taskWithNotes,
    call: async (input) => withNotes(await agents.completeClaim(owner, input.task_id)),
  });

  tools.add("task_release", {
    description: "Let go of your task. If unfinished, it becomes pending. Its files stay.",
    effect: "adds",
    input: ownTask,
    output: taskWithNotes,
    call: async (input) => withNotes(await agents.releaseClaim(owner, input.task_id)),
  });
}

function addShellTool(tools: Toolbox, owner: string): void {
  const { agents } = tools.manager;

  tools.add("bash", {
    description:
      "Run a shell command that starts in your claimed task's worktree. It is no sandbox: stay inside.",
    effect: "runsCommands",
    input: shellInput,
    output: shellOutput,
    call: async (input, controls) =>
      runShell(tools.manager, await agents.claimedFolder(owner), input, controls),
  });
}
