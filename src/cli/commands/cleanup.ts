import type { Command } from "commander";
import type { CleanupEntry, CleanupResult } from "../../core/manager";
import { formatBytes, printable, shellWord } from "../../core/shared";
import { decimalNumber } from "../arguments";
import { ago, table, type Cell } from "../format";
import type { Session } from "../session";
import { forEachNamed } from "../several";

export function addCleanupCommands(program: Command, session: Session): void {
  addBulkCommands(program, session);
  addBranchCommands(program, session);
}

function addBulkCommands(program: Command, session: Session): void {
  program
    .command("clean")
    .description("list the worktrees whose work is merged, and with --apply remove them")
    .option("--apply", "remove them and complete their tasks")
    .option("--delete-branches", "delete their merged branches too; restore undoes both")
    .option("--fetch", "first fetch the targets, to see what was merged on the remote")
    .action(
      async ({
        apply,
        fetch,
        deleteBranches,
      }: Partial<Record<"apply" | "fetch" | "deleteBranches", boolean>>) => {
        const { upkeep, forge } = await session.open();
        const controls = session.controls();
        if (fetch) {
          await upkeep.fetchTargets(controls);
          await forge.refresh(controls);
        }
        const result = await upkeep.clean({ apply, deleteBranches }, controls);
        const sizes = new Map<string, number | null>();
        if (!apply && !session.json) {
          const paths = [...result.removable, ...result.skipped].map(({ path }) => path);
          await upkeep.measureSizes(paths, (it, bytes) => sizes.set(it, bytes), controls.signal);
        }
        printCleanup(
          session,
          result,
          `wtask clean --apply${deleteBranches ? " --delete-branches" : ""}`,
          sizes,
        );
      },
    );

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
    .command("delete-branch <name...>")
    .description("delete removed worktrees' branches, if their work is merged")
    .option("--discard", "delete them even if it is not")
    .option("--fetch", "first fetch the targets, to see what was merged on the remote")
    .action(async (names: string[], { discard, fetch }: { discard?: boolean; fetch?: boolean }) => {
      const manager = await session.open();
      const { upkeep } = manager;
      if (fetch) await upkeep.fetchTargets(session.controls());
      await forEachNamed(session, manager, names, {
        field: "deleted",
        act: async (name) => {
          const plan = await upkeep.planBranchDeletion(name);
          const worktree = await upkeep.deleteBranch(plan, { discard });
          if (plan.at_risk.length > 0)
            session.note([`Discarded with ${plan.branch}:`, ...plan.at_risk].join("\n  "));
          return worktree;
        },
        describe: ({ name, branch }) =>
          printable(
            `Deleted the branch ${String(branch)}. To undo: wtask restore-branch ${shellWord(name)}`,
          ),
      });
    });

  program
    .command("restore-branch <name>")
    .description("undo delete-branch")
    .action(async (name: string) => {
      const worktree = await (await session.open()).upkeep.restoreBranch(name);
      session.printLine(worktree, `Restored the branch of ${worktree.name}`);
    });
}

function printCleanup(
  session: Session,
  result: CleanupResult,
  toApply: string,
  sizes = new Map<string, number | null>(),
): void {
  const { removable, removed, skipped, deleted_branches = [] } = result;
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
    if (deleted_branches.length > 0)
      next = `Deleted branches: ${printable(deleted_branches.join(", "))}\n${next}`;
    return all.length > 0 ? `${table(["NAME", "", "USED", "SIZE", "WHY"], all)}\n\n${next}` : next;
  });
}
