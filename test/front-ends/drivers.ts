import { toWtaskError } from "../../src/core/shared/errors";
import { connect } from "../mcp/client";
import { openManager } from "../support/manager";
import { wtask } from "../support/wtask";

export interface Request {
  name: string;
  from?: string;
  branch?: string;
  newBranch?: string;
  task?: number;
  complete?: boolean;
}

/** What a front end decided: its answer, or the message of its refusal. */
export type Decision = { answer: Record<string, unknown> } | { refusal: string };

export type Driver = Record<
  "create" | "remove" | "keep" | "status" | "list" | "enter" | "claim",
  (request: Request) => Promise<Decision>
>;

async function throughManager(main: string): Promise<Driver> {
  const { worktrees, workflows, removal, tasks } = (await openManager(main)).manager;
  const decide = (work: Promise<unknown>) =>
    work.then(
      (answer) => ({ answer: JSON.parse(JSON.stringify(answer)) }),
      (error) => ({ refusal: toWtaskError(error).message }),
    );
  const states = async () => ({
    worktrees: await worktrees.states(await worktrees.list(), { conflicts: true }),
  });
  return {
    create: ({ name, from, branch, newBranch, task }) =>
      decide(workflows.createReady({ name, from, branch, newBranch, taskId: task })),
    remove: ({ name, complete }) =>
      decide(removal.remove(name, { task: complete ? "complete" : undefined })),
    keep: ({ name }) => decide(worktrees.keep(name)),
    status: ({ name }) => decide(worktrees.status(name, { conflicts: true })),
    list: () => decide(states()),
    enter: ({ name }) => decide(worktrees.enter(name)),
    claim: ({ name, task }) => decide(tasks.claim(task, name)),
  };
}

async function throughCommand(main: string): Promise<Driver> {
  const decide = async (...args: (string | false | undefined)[]) => {
    const answer = JSON.parse((await wtask(main, "--json", ...args.filter(Boolean))).stdout);
    return answer.error ? { refusal: answer.error.message } : { answer };
  };
  return {
    create: ({ name, from, branch, newBranch, task }) =>
      decide(
        "create",
        name,
        from && `--from=${from}`,
        branch && `--branch=${branch}`,
        newBranch && `--new-branch=${newBranch}`,
        !!task && `--task=${task}`,
      ),
    remove: ({ name, complete }) => decide("remove", name, complete && "--complete-task"),
    keep: ({ name }) => decide("keep", name),
    status: ({ name }) => decide("status", name, "--conflicts"),
    list: () => decide("list", "--conflicts"),
    enter: ({ name }) => decide("enter", name),
    claim: ({ name, task }) => decide("task", "claim", String(task), `--owner=${name}`),
  };
}

async function throughMcp(main: string): Promise<Driver> {
  const { attempt } = await connect(main);
  const decide = async (tool: string, input: object, of = "worktree") => {
    const { isError, content, structuredContent } = await attempt(`${of}_${tool}`, input);
    return isError ? { refusal: content[0].text } : { answer: structuredContent };
  };
  return {
    create: ({ name, from, branch, newBranch, task }) =>
      decide("create", { name, base_ref: from, branch, new_branch: newBranch, task_id: task }),
    remove: ({ name, complete }) => decide("remove", { name, complete_task: complete }),
    keep: ({ name }) => decide("keep", { name }),
    status: ({ name }) => decide("status", { name, conflicts: true }),
    list: () => decide("list", { conflicts: true }),
    enter: ({ name }) => decide("enter", { name }),
    claim: ({ name, task }) => decide("update", { task_id: task, owner: name }, "task"),
  };
}

export const DRIVERS = { manager: throughManager, command: throughCommand, MCP: throughMcp };
