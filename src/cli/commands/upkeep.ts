import type { Command } from "commander";
import type { CleanupEntry, CleanupResult, DoctorReport, Worktree } from "../../core/manager";
import { formatBytes, printable, shellWord } from "../../core/shared/text";
import { decimalNumber } from "../arguments";
import { ago, paint, printableLines, table, type Cell } from "../format";
import type { Session } from "../session";

export function addUpkeepCommands(program: Command, session: Session): void {
  addCleanupCommands(program, session);
  addBranchCommands(program, session);
  addPlaceCommands(program, session);
  addHealthCommands(program, session);

  program.command("chores", { hidden: true }).action(async () => {
    await (await session.open()).runDueChores();
  });
}

function addCleanupCommands(program: Command, session: Session): void {
  program
    .command("clean")
    .description("list the worktrees whose work is merged, and with --apply remove them")
    .option("--apply", "remove them and complete their tasks")
    .option("--fetch", "first fetch the targets, to see what was merged on the remote")
    .action(async ({ apply, fetch }: { apply?: boolean; fetch?: boolean }) => {
      const { upkeep } = await session.open();
      const controls = session.controls();
      if (fetch) await upkeep.fetchTargets(controls);
      const result = await upkeep.clean({ apply }, controls);
      const sizes = new Map<string, number | null>();
      if (!apply && !session.json) {
        const paths = [...result.removable, ...result.skipped].map(({ path }) => path);
        await upkeep.measureSizes(paths, (it, bytes) => sizes.set(it, bytes), controls.signal);
      }
      printCleanup(session, result, "wtask clean --apply", sizes);
    });

  program
    .command("sweep")
    .description("remove temporary worktrees that are idle and hold nothing")
    .option("--older-than <days>", "idle for this long (default: sweepAfterDays)", decimalNumber)
    .option("--dry-run", "only list them")
    .action(async ({ olderThan, dryRun }: { olderThan?: number; dryRun?: boolean }) => {
      const { upkeep } = await session.open();
      const result = await upkeep.sweep({ olderThanDays: olderThan, dryRun }, session.controls());
      printCleanup(session, result, "the same without --dry-run");
    });

  program
    .command("prune [name]")
    .description("list the worktrees whose folder is missing, and with --apply unregister them")
    .option("--apply", "unregister them; their branches stay")
    .action(async (name: string | undefined, { apply }: { apply?: boolean }) => {
      const { upkeep } = await session.open();
      const names = name === undefined ? undefined : [name];
      const result = await upkeep.prune({ names, apply }, session.controls());
      printCleanup(session, result, "the same with --apply");
    });
}

function addBranchCommands(program: Command, session: Session): void {
  program
    .command("delete-branch <name>")
    .description("delete a removed worktree's branch, if its work is merged")
    .option("--discard", "delete it even if it is not")
    .option("--fetch", "first fetch the targets, to see what was merged on the remote")
    .action(async (name: string, { discard, fetch }: { discard?: boolean; fetch?: boolean }) => {
      const { upkeep } = await session.open();
      if (fetch) await upkeep.fetchTargets(session.controls());
      const plan = await upkeep.planBranchDeletion(name);
      const worktree = await upkeep.deleteBranch(plan, { discard });
      if (plan.at_risk.length > 0) session.note(["Discarded:", ...plan.at_risk].join("\n  "));
      const undo = `wtask restore-branch ${shellWord(worktree.name)}`;
      printWorktree(session, worktree, `Deleted the branch ${plan.branch}. To undo: ${undo}`);
    });

  program
    .command("restore-branch <name>")
    .description("undo delete-branch")
    .action(async (name: string) => {
      const worktree = await (await session.open()).upkeep.restoreBranch(name);
      printWorktree(session, worktree, `Restored the branch of ${worktree.name}`);
    });
}

function addPlaceCommands(program: Command, session: Session): void {
  program
    .command("lock <name>")
    .description("protect a worktree from being removed, moved or pruned")
    .option("--reason <text>", "shown to whoever tries")
    .action(async (name: string, { reason }: { reason?: string }) => {
      const worktree = await (await session.open()).upkeep.lock(name, reason);
      printWorktree(session, worktree, `Locked ${worktree.name}`);
    });

  program
    .command("unlock <name>")
    .description("lift a worktree's lock")
    .action(async (name: string) => {
      const worktree = await (await session.open()).upkeep.unlock(name);
      printWorktree(session, worktree, `Unlocked ${worktree.name}`);
    });

  program
    .command("rename <name> <new-name>")
    .description("rename a worktree, its folder and its unpublished branch")
    .action(async (name: string, newName: string) => {
      const { upkeep } = await session.open();
      const worktree = await upkeep.rename(name, newName);
      const branch = worktree.branch === null ? "" : `, on the branch ${worktree.branch}`;
      printWorktree(session, worktree, `${worktree.name} is at ${worktree.path}${branch}`);
    });

  program
    .command("move <name> <path>")
    .description("move a worktree's folder to this path")
    .action(async (name: string, path: string) => {
      const worktree = await (await session.open()).upkeep.move(name, path);
      printWorktree(session, worktree, `Moved ${worktree.name} to ${worktree.path}`);
    });
}

function addHealthCommands(program: Command, session: Session): void {
  program
    .command("lease")
    .description("deal with holds that processes have on worktrees")
    .command("break [name]")
    .description("end an uncheckable process's hold on a worktree, or on the repository's lock")
    .action(async (name: string | undefined) => {
      const broken = await (await session.open()).upkeep.breakLease(name);
      const lines = broken.map(
        (it) => `Ended the hold of process ${it.pid} on ${it.host}: ${it.label}`,
      );
      session.print({ broken }, () => lines.map(printable).join("\n") || "Nothing holds it.");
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

function printWorktree(session: Session, worktree: Worktree, line: string): void {
  session.print(worktree, () => printable(line));
}

function printCleanup(
  session: Session,
  result: CleanupResult,
  toApply: string,
  sizes = new Map<string, number | null>(),
): void {
  const { removable, removed, skipped } = result;
  if (skipped.some(({ failed }) => failed)) session.exitCode = 1;
  session.print(result, () => {
    const rows = (entries: CleanupEntry[], outcome: Cell): Cell[][] =>
      entries.map((entry) => {
        const bytes = sizes.get(entry.path);
        const size = typeof bytes === "number" ? formatBytes(bytes) : "";
        return [entry.name, outcome, ago(entry.last_used_at), size, entry.reason];
      });
    const all = [
      ...rows(removed, { text: "removed", style: "green" }),
      ...rows(removed.length > 0 ? [] : removable, { text: "can go", style: "green" }),
      ...rows(skipped, { text: "stays", style: "dim" }),
    ];
    let next =
      removable.length > 0 ? `To remove what can go, run ${toApply}` : "Nothing to remove.";
    if (removed.length > 0) next = "To undo: wtask restore NAME";
    return all.length > 0 ? `${table(["NAME", "", "USED", "SIZE", "WHY"], all)}\n\n${next}` : next;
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
