import type { Command } from "commander";
import type {
  KeepOptions,
  Starter,
  StateOptions,
  Worktree,
  WorktreeManager,
} from "../../core/manager";
import { hasErrorCode, printable, type Controls } from "../../core/shared";
import { thisWorktree } from "../here";
import { openInEditor } from "../open-in-editor";
import type { Session } from "../session";
import { mentionVariables } from "../shell-variables";
import { withStarterOptions } from "../starter-options";
import { renderStatus, renderVerdict, renderWorktrees, tasksById } from "../worktree-views";

const CONFLICTS = "add conflicts with the target and with other worktrees, which takes longer";

export function addWorktreeCommands(program: Command, session: Session): void {
  program
    .command("list")
    .alias("ls")
    .description("list the worktrees, the main checkout first")
    .option("--status", "add changes, pull requests, and whether each is merged and verified")
    .option("--conflicts", CONFLICTS)
    .option("--all", "add removed worktrees")
    .action(
      async ({ status, conflicts, all }: StateOptions & { status?: boolean; all?: boolean }) => {
        const manager = await session.open();
        const listed = await manager.worktrees.list({ removed: all });
        const [worktrees] =
          status || conflicts
            ? await Promise.all([
                manager.worktrees.states(listed, { conflicts }),
                manager.forge.refreshInBackground(listed),
              ])
            : [listed];
        session.warnOf(manager.ledgerProblem());
        session.print({ worktrees }, () =>
          renderWorktrees(worktrees, tasksById(manager), manager.location.currentPath),
        );
      },
    );

  program
    .command("status [name]")
    .description("show a worktree, and what removing it would lose")
    .option("--conflicts", CONFLICTS)
    .action(async (name: string | undefined, options: StateOptions) => {
      const manager = await session.open();
      const worktree = await manager.worktrees.status(name, options);
      await manager.forge.refreshInBackground([worktree]);
      session.warnOf(manager.ledgerProblem());
      session.print(worktree, () => {
        const { verdict, main } = worktree;
        const summary = renderStatus(worktree, tasksById(manager));
        return verdict && !main ? `${summary}\n\n${renderVerdict(verdict)}` : summary;
      });
    });

  withStarterOptions(program.command("enter"))
    .argument("<name>", "its name or path, its branch, or its task's id")
    .description("start or resume work in a worktree, and print its path")
    .option("--open", "open it in VS Code, or in the editor that WTASK_EDITOR names")
    .action(async (name: string, { open, ...starter }: { open?: boolean } & Starter) => {
      const manager = await session.open();
      const worktree = await enter(manager, name, starter, session.controls());
      if (open) {
        for (const it of await manager.worktrees.describeOutsideFolders(worktree.path))
          session.warn(it);
        await openInEditor(worktree.path, manager.worktrees.environmentFor(worktree.path));
      }
      if (!session.json) session.shell.goAcross(manager.location.currentPath, worktree.path);
      if (!session.json && !open) mentionVariables(session, manager, worktree);
      // `cd "$(wtask enter NAME)"` needs the exact path.
      session.print(worktree, () =>
        process.stdout.isTTY ? printable(worktree.path) : worktree.path,
      );
    });

  program
    .command("keep [name]")
    .description("put a worktree aside; its folder, branch and task stay")
    .option("--reason <text>", "why it is kept")
    .option("--complete-task", "mark its task as completed")
    .action(async (name: string | undefined, options: KeepOptions) => {
      const manager = await session.open();
      const worktree = await manager.worktrees.keep(name ?? thisWorktree(manager), options);
      const { task_id } = worktree;
      const completed = options.completeTask && task_id ? `, and completed task #${task_id}` : "";
      session.printLine(worktree, `Kept ${worktree.name} at ${worktree.path}${completed}`);
    });
}

/** Entering the wrong worktree harms nothing, so here a branch or a task will do for a name. */
async function enter(
  { worktrees }: WorktreeManager,
  name: string,
  starter: Starter,
  controls: Controls,
): Promise<Worktree> {
  try {
    return await worktrees.enter(name, undefined, starter, controls);
  } catch (error) {
    if (!hasErrorCode(error, "worktree_not_found")) throw error;
    const meant = (await worktrees.list()).find(
      ({ branch, task_id }) =>
        name === branch || (task_id !== null && name.replace(/^#/, "") === String(task_id)),
    );
    if (!meant) throw error;
    return worktrees.enter(meant.path, undefined, starter, controls);
  }
}
