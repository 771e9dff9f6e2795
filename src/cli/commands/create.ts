import type { Command } from "commander";
import type { CreatedWorktree, CreateRequest } from "../../core/manager";
import { printable } from "../../core/shared";
import { repeated, taskId } from "../arguments";
import { fields } from "../format";
import type { Session } from "../session";
import { askFirstQuestion, offerApproval, reportFailedSetup, warnOfSkipped } from "../setup-report";

interface CreateOptions extends Omit<CreateRequest, "name" | "taskId"> {
  task?: number;
  setup: boolean;
}

export function addCreateCommands(program: Command, session: Session): void {
  program
    .command("create [name]")
    .description("make a worktree on a branch of its own, ready to run")
    .option("--task <id>", "the task that it is for, and is named after", taskId)
    .option("--from <ref>", "start from this branch, tag or commit")
    .option("--fresh", "start from the remote's default branch, as last fetched")
    .option("--branch <existing>", "continue on this local or remote branch")
    .option("--pr <number-or-url>", "check out a pull request or a merge request")
    .option("--new-branch <branch>", "give the new branch exactly this name")
    .option("--from-task <id>", "start from another task's branch", taskId)
    .option("--with-changes", "start from HEAD, with a copy of your uncommitted changes")
    .option(
      "--fetch",
      "first fetch the remote branch to start from, or a pull request's new commits",
    )
    .option("--sparse <dir>", "check out only this folder (repeatable)", repeated(String))
    .option("--ephemeral", "let it be swept away once it is idle and holds nothing")
    .option("--trust", "give a pull request your ignored files, and run its setup")
    .option("--no-setup", "do not run the setup commands")
    .action((name: string | undefined, options: CreateOptions) => create(session, name, options));
}

async function create(
  session: Session,
  name: string | undefined,
  { task, setup, ...options }: CreateOptions,
): Promise<void> {
  const manager = await session.open();
  if (setup && session.canPrompt)
    await askFirstQuestion(session, manager, await manager.setup.suggestIfQuick());
  // Only a remark rests on it, so a status that cannot be read does not fail the creation.
  const counting = options.withChanges
    ? 0
    : manager.worktrees.countUncommittedIfQuick().catch(() => null);
  const onCreated = async ({ existed }: CreatedWorktree, willSetUp: boolean): Promise<void> => {
    const leftBehind = await counting;
    if (!existed && leftBehind !== 0)
      session.note(describeLeftBehind(leftBehind, String(manager.location.currentPath)));
    if (willSetUp) await offerApproval(session, manager);
  };
  const { worktree, skipped, error } = await manager.workflows.createAndSetUp(
    { ...options, name, taskId: task },
    { setup: setup ? "wait" : "skip", trust: options.trust, onCreated },
    session.controls(),
  );
  if (error) {
    reportFailedSetup(session, worktree, error);
    return;
  }
  warnOfSkipped(session, worktree, skipped);
  session.print(worktree, () => describeCreated(worktree));
}

function describeLeftBehind(files: number | null, path: string): string {
  if (files === null)
    return `Uncommitted changes, if any, stay behind in ${path} (see --with-changes).`;
  const count = files === 1 ? "1 uncommitted file stays" : `${files} uncommitted files stay`;
  return `${count} behind in ${path} (see --with-changes).`;
}

function describeCreated({
  existed,
  updated,
  name,
  path,
  branch,
  base,
  parents,
  target,
  task_id,
}: CreatedWorktree): string {
  const details = fields({
    Branch: branch,
    Base: base && `${base.ref} (${base.commit.slice(0, 7)})`,
    "Builds on": parents.join(", ") || null,
    Target: target,
    Task: task_id === null ? null : `#${task_id}`,
  });
  return `${printable(`${updated ? "Updated" : existed ? "Found" : "Created"} ${name} at ${path}`)}\n${details}`;
}
