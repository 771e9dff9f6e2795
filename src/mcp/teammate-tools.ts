import * as z from "zod";
import { MAX_OUTPUT_LENGTH, pageOf } from "./caps";
import { offset, paging, task, taskId } from "./schemas";
import { runShell, shellInput, shellOutput } from "./shell-tool";
import type { Toolbox } from "./toolbox";

const MAX_CONTENT_LENGTH = 5_000_000;

const path = z.string().min(1).max(4096).describe("Relative to the top of your worktree.");
const content = z.string().max(MAX_CONTENT_LENGTH);
const written = z.object({ path: z.string(), bytes: z.int().describe("The file's new size.") });

/** The owner is the server's own. No tool takes one, so a teammate cannot act as another. */
export function addTeammateTools(tools: Toolbox, owner: string): void {
  addClaimTools(tools, owner);
  addWorkTools(tools, owner);
}

function addClaimTools(tools: Toolbox, owner: string): void {
  const { agents } = tools.manager;
  const ownTask = { task_id: taskId.optional().describe("By default, the task that you hold.") };

  tools.add("task_claim", {
    description: "Take a task, one at a time. The file tools and bash then work in its worktree.",
    effect: "adds",
    input: { task_id: taskId },
    output: task,
    call: (input) => agents.claimNext(owner, input.task_id),
  });

  tools.add("task_complete", {
    description:
      "Mark your task as completed. Its worktree stays yours until you release it or claim another.",
    effect: "adds",
    input: ownTask,
    output: task,
    call: (input) => agents.completeClaim(owner, input.task_id),
  });

  tools.add("task_release", {
    description: "Let go of your task. If unfinished, it becomes pending. Its files stay.",
    effect: "adds",
    input: ownTask,
    output: task,
    call: (input) => agents.releaseClaim(owner, input.task_id),
  });
}

function addWorkTools(tools: Toolbox, owner: string): void {
  const { agents } = tools.manager;

  tools.add("read_file", {
    description: "Read a text file in your claimed task's worktree.",
    effect: "reads",
    input: { path, offset },
    output: z.object({ content: z.string(), ...paging }),
    call: async ({ path, offset = 0 }) => {
      const text = await agents.readClaimedFile(owner, path);
      const content = text
        .slice(offset, offset + MAX_OUTPUT_LENGTH)
        .replace(/[\ud800-\udbff]$/, "");
      const truncated = offset + content.length < text.length;
      return { content, truncated, next_offset: truncated ? offset + content.length : null };
    },
  });

  tools.add("write_file", {
    description: "Create or replace a file in your claimed task's worktree.",
    effect: "overwrites",
    input: { path, content },
    output: written,
    call: async ({ path, content }) => ({
      path,
      bytes: await agents.writeClaimedFile(owner, path, content),
    }),
  });

  tools.add("edit_file", {
    description: "Replace a text that stands exactly once in a file of your task's worktree.",
    effect: "overwrites",
    input: { path, old_text: content.min(1), new_text: content },
    output: written,
    call: async ({ path, old_text, new_text }) => ({
      path,
      bytes: await agents.editClaimedFile(owner, path, { oldText: old_text, newText: new_text }),
    }),
  });

  tools.add("glob", {
    description: "Find files in your claimed task's worktree, apart from those that git ignores.",
    effect: "reads",
    input: { pattern: z.string().min(1).max(1000).describe("Such as src/**/*.ts"), offset },
    output: z.object({ paths: z.array(z.string()), ...paging }),
    call: async ({ pattern, offset }) => {
      const { items, ...page } = pageOf(await agents.globClaimedFiles(owner, pattern), offset);
      return { paths: items, ...page };
    },
  });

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
