import type { Command } from "commander";
import type { DoctorReport } from "../../core/manager";
import { printable } from "../../core/shared";
import { paint, printableLines } from "../format";
import { thisWorktree } from "../here";
import type { Session } from "../session";

export function addUpkeepCommands(program: Command, session: Session): void {
  addPlaceCommands(program, session);
  addHealthCommands(program, session);

  program.command("chores", { hidden: true }).action(async () => {
    await (await session.open()).runDueChores();
  });
}

function addPlaceCommands(program: Command, session: Session): void {
  program
    .command("lock [name]")
    .description("protect a worktree from being removed, moved or pruned")
    .option("--reason <text>", "shown to whoever tries")
    .action(async (name: string | undefined, { reason }: { reason?: string }) => {
      const manager = await session.open();
      const worktree = await manager.upkeep.lock(name ?? thisWorktree(manager), reason);
      session.printLine(worktree, `Locked ${worktree.name}`);
    });

  program
    .command("unlock [name]")
    .description("lift a worktree's lock")
    .action(async (name: string | undefined) => {
      const manager = await session.open();
      const worktree = await manager.upkeep.unlock(name ?? thisWorktree(manager));
      session.printLine(worktree, `Unlocked ${worktree.name}`);
    });

  program
    .command("rename <name> <new-name>")
    .description("rename a worktree, its folder and its unpublished branch")
    .action(async (name: string, newName: string) => {
      const { upkeep } = await session.open();
      const worktree = await upkeep.rename(name, newName);
      session.shell.ifStranded(worktree.path);
      const branch = worktree.branch === null ? "" : `, on the branch ${worktree.branch}`;
      session.printLine(worktree, `${worktree.name} is at ${worktree.path}${branch}`);
    });

  program
    .command("move <name> <path>")
    .description("move a worktree's folder to this path")
    .action(async (name: string, path: string) => {
      const worktree = await (await session.open()).upkeep.move(name, path);
      session.shell.ifStranded(worktree.path);
      session.printLine(worktree, `Moved ${worktree.name} to ${worktree.path}`);
    });
}

function addHealthCommands(program: Command, session: Session): void {
  program
    .command("lease")
    .description("free a worktree that is wrongly shown as in use")
    .command("break [name]")
    .description(
      "free a worktree, or the repository's lock, that is in use by a process that cannot be checked",
    )
    .action(async (name: string | undefined) => {
      const broken = await (await session.open()).upkeep.breakLease(name);
      const lines = broken.map(
        (it) => `No longer in use by process ${it.pid} on ${it.host}: ${it.label}`,
      );
      session.print({ broken }, () => lines.map(printable).join("\n") || "It is not in use.");
    });

  program
    .command("repair [path]")
    .description("reconnect worktrees after a folder or the repository was moved")
    .action(async (path: string | undefined) => {
      const result = await (await session.open()).upkeep.repair(path);
      const lines = [
        ...result.repaired.map((it) => `Repaired ${it.name} at ${it.path}`),
        ...result.remaining.map(
          (it) => `${it.name} was not found at ${it.path}. If it was moved: wtask repair NEW-PATH`,
        ),
      ];
      session.print(result, () => lines.map(printable).join("\n") || "Nothing needs repair.");
    });

  program
    .command("doctor")
    .description("explain each disagreement between git, the disk and the ledger")
    .option("--fix", "put right what cannot lose work; finish or undo interrupted operations")
    .action(async ({ fix }: { fix?: boolean }) => {
      const report = await (await session.open()).upkeep.doctor({ fix });
      if (fix && report.problems.some(({ fixable }) => fixable)) session.exitCode = 1;
      session.print(report, () => renderReport(report));
    });
}

function renderReport({ fixed, problems }: DoctorReport): string {
  const lines = [
    ...fixed.map(({ message }) => `${paint("green", "fixed:")} ${printableLines(message)}`),
    ...problems.flatMap(({ message, error, hint, fixable }) => {
      const next = error ?? hint ?? (fixable ? "To put it right: wtask doctor --fix" : null);
      const line = `${paint("yellow", "problem:")} ${printableLines(message)}`;
      return next === null ? [line] : [line, `  ${printableLines(next)}`];
    }),
  ];
  if (problems.length === 0) lines.push("Git, the disk and the ledger agree.");
  return lines.join("\n");
}
