import { Option, type Command } from "commander";
import type { UpdateOptions, UpdateResult, WorktreeManager } from "../../core/manager";
import { failed, invalid } from "../../core/shared";
import { printableLines } from "../format";
import { thisWorktree } from "../here";
import { Session } from "../session";
import { offeringToCommit, withUncommittedOptions } from "../uncommitted";

interface Options extends UpdateOptions {
  all?: boolean;
  undo?: boolean;
}

export function addUpdateCommand(program: Command, session: Session): void {
  const others = ["rebase", "from", "fetch", "trust", "detach", "commit", "leaveUncommitted"];
  withUncommittedOptions(program.command("update [name...]"))
    .description(
      "merge its target or parent into a worktree, leaving any conflicts there to resolve",
    )
    .addOption(
      new Option("--all", "every worktree that can be updated cleanly").conflicts([
        "commit",
        "detach",
      ]),
    )
    .option("--rebase", "rebase instead of merging")
    .option("--from <branch>", "another branch than the target, local or a remote's")
    .option("--fetch", "fetch it first")
    .option("--trust", "trust the commits of a pull request that come in")
    .option("--detach", "take it off its parent, and drop the parent's commits")
    .option("--keep-work", "with --detach: keep the parent's commits as its own")
    .addOption(
      new Option("--undo", "undo its latest update; with --all, the latest command's").conflicts(
        others,
      ),
    )
    .action(async (given: string[], { all, undo, ...options }: Options) => {
      if (all && given.length > 0) throw invalid("bad_call", "Give names or --all, not both.");
      const manager = await session.open();
      const { integration } = manager;
      const names = all || given.length > 0 ? given : [thisWorktree(manager)];
      const [first] = names;
      if (undo) {
        report(
          session,
          await integration.undoUpdates(all ? undefined : names, session.controls()),
          false,
        );
      } else if (first === undefined) {
        const updates = await integration.updateAll(options, session.controls());
        report(session, updates, true);
        if (!session.json && updates.some(({ outcome }) => outcome === "updated"))
          session.note("To undo that: wtask update --all --undo");
      } else if (names.length > 1) {
        report(session, await integration.updateSeveral(names, options, session.controls()), false);
      } else {
        await updateOne(session, manager, first, options);
      }
    });
}

async function updateOne(
  session: Session,
  manager: WorktreeManager,
  name: string,
  options: UpdateOptions,
): Promise<void> {
  const update = await offeringToCommit(session, options, (choice) =>
    manager.integration.updateFromTarget(name, choice, session.controls()),
  );
  const { path, outcome, files } = update;
  if (outcome === "conflicts") {
    const { paused } = await manager.worktrees.get(path);
    throw failed("update_conflict", `Resolve these conflicts in ${path}:\n${files.join("\n")}`, {
      hint: `Then, there: git ${paused ?? "merge"} --continue`,
      details: { files, path },
    });
  }
  session.printLine(update, describe({ ...update, reason: null }));
}

/** With `--all`, leaving a worktree untouched is part of the job. */
function report(session: Session, updates: UpdateResult[], maySkip: boolean): void {
  const render = (): string =>
    updates.map((it) => printableLines(describe(it))).join("\n") ||
    "There is no worktree to update.";
  const undone = updates.filter(
    ({ outcome, reason }) =>
      outcome === "failed" ||
      outcome === "conflicts" ||
      (outcome === "skipped" && (!maySkip || reason?.code === "cancelled")),
  );
  if (undone.length === 0 || !session.json) session.print({ updates }, render);
  if (undone.length === 0) return;
  const names = undone.map(({ name }) => name).join(", ");
  session.fail(failed("update_incomplete", `Not done: ${names}.`), { updates });
  const isRefusal = updates.every(({ outcome }) => outcome === "skipped");
  session.exitCode = isRefusal ? 3 : 1;
}

function describe({ name, path, source, outcome, files, reason }: UpdateResult): string {
  const why = reason?.message.replaceAll("\n", "\n  ") ?? "";
  return {
    updated: `Updated ${name} from ${String(source)}.`,
    up_to_date: `${name} already has all of ${String(source)}.`,
    conflicts: [`${name} has conflicts to resolve in ${path}:`, ...files].join("\n  "),
    detached: `Detached ${name}. It keeps all of its commits.`,
    undone: `Undid the update of ${name}.`,
    skipped: `Skipped ${name}: ${why}`,
    failed: `${name} failed: ${why}`,
  }[outcome];
}
