import { Option, type Command } from "commander";
import type { RemovedWorktree, TrashItem, WorktreeManager } from "../../core/manager";
import {
  formatBytes,
  invalid,
  now,
  printable,
  refused,
  SECONDS_PER_DAY,
  shellWord,
  shorten,
} from "../../core/shared";
import { ago, table } from "../format";
import { thisWorktree } from "../here";
import type { Session } from "../session";
import { forEachNamed } from "../several";

interface RemoveOptions {
  reason?: string;
  completeTask?: boolean;
  releaseTask?: boolean;
  discard?: boolean;
  teardown: boolean;
}

export function addRemovalCommands(program: Command, session: Session): void {
  program
    .command("remove [name...]")
    .alias("rm")
    .description("move worktrees to the trash, unless work would be lost; their branches stay")
    .option("--reason <text>", "why, for the record")
    .addOption(new Option("--complete-task", "complete its task").conflicts("releaseTask"))
    .option("--release-task", "make its task pending again")
    .option("--discard", "go on although work exists only there")
    .option("--no-teardown", "skip the teardown commands")
    .action(async (given: string[], options: RemoveOptions) => {
      const { reason, discard, completeTask, releaseTask, teardown } = options;
      const task = completeTask ? "complete" : releaseTask ? "release" : undefined;
      const manager = await session.open();
      const controls = session.controls();
      await forEachNamed(session, manager, given.length > 0 ? given : [thisWorktree(manager)], {
        field: "removed",
        signal: controls.signal,
        act: async (name) => {
          const how = { reason, discard, task, skipTeardown: !teardown } as const;
          const removed = await manager.removal.remove(name, how, controls);
          session.shell.ifStranded(removed.origin);
          return removed;
        },
        describe: describeRemoval,
      });
    });

  program
    .command("restore <name>")
    .description("bring a removed worktree back from the trash, exactly as it was")
    .option("--as <new>", "give it another name")
    .action(async (name: string, options: { as?: string }) => {
      const restored = await (
        await session.open()
      ).removal.restore(name, { as: options.as }, session.controls());
      const { path, branch, shed, kept, lost, unsaved, setup, health, installed } = restored;
      for (const sentence of lost) session.note(sentence);
      if (installed) session.note("Its packages were installed again.");
      else if (shed.length > 0)
        session.note(`Packages and caches were not kept in: ${shed.join(", ")}`);
      if (!installed && shed.length > 0 && kept.length > 0) {
        const files = shorten(kept.join(", "), 300);
        session.note(`Your changes there are back, and installing may overwrite them: ${files}`);
      }
      if (unsaved.length > 0) session.note(`Text that was not saved is in ${unsaved.join(", ")}.`);
      if (setup?.state === "pending") {
        const state = installed
          ? "Its other setup commands have not run again. To run all"
          : "It is not set up. To do that";
        session.note(`${state}: wtask setup ${shellWord(restored.name)}`);
      }
      const on = branch ? ` on ${branch}` : "";
      session.shell.ifStranded(path);
      const what = health === "ok" ? restored.name : `the record of ${restored.name}`;
      session.printLine(restored, `Restored ${what}${on} at ${path}`);
    });

  addTrashCommands(
    program.command("trash").description("list, shrink or empty what can be restored"),
    session,
  );
}

function addTrashCommands(trash: Command, session: Session): void {
  const print = (items: TrashItem[]): void =>
    session.print({ trash: items }, () => trashTable(items));

  trash
    .command("list", { isDefault: true })
    .description("list what is in the trash, with sizes and expiry")
    .action(async () => print(await (await session.open()).removal.trash()));

  trash
    .command("compact")
    .description("shed now what can be made again, and delete what has expired")
    .action(async () => print(await (await session.open()).removal.compactTrash()));

  trash
    .command("empty [name]")
    .description("delete one worktree's trash, or all of it, for good")
    .option("--yes", "do not ask")
    .action(async (name: string | undefined, { yes }: { yes?: boolean }) => {
      const manager = await session.open();
      const branches = await manager.removal.lastCopies(name);
      if (branches.length > 0) {
        session.note(`The trash has the last copy of commits that were on: ${branches.join(", ")}`);
      }
      if (!yes && !session.canPrompt) {
        throw invalid("confirmation_needed", "Emptying the trash cannot be undone.", {
          hint: "To go on, add --yes",
        });
      }
      if (!yes) await confirmEmptying(session, manager, name);
      print(await manager.removal.emptyTrash(name));
    });
}

async function confirmEmptying(
  session: Session,
  manager: WorktreeManager,
  name: string | undefined,
): Promise<void> {
  let what = "everything in the trash";
  if (name === undefined) {
    const names = (await manager.removal.trash()).map((item) => printable(item.name));
    if (names.length > 0) what += ` (${names.join(", ")})`;
  } else what = `the trash of ${printable((await manager.worktrees.get(name)).name)}`;
  if (await session.confirm(`Delete ${what} for good?`)) return;
  throw refused("cancelled", "Nothing was deleted.");
}

function describeRemoval({ name, branch, discarded }: RemovedWorktree): string {
  const taken = discarded.flatMap(({ message, paths, items }) => [
    `  ${message}`,
    ...[...paths, ...items].map((line) => `      ${line}`),
  ]);
  return [
    ...(taken.length > 0 ? ["Discarded, into the trash:", ...taken] : []),
    branch ? `Removed ${name}; the branch ${branch} stays.` : `Removed ${name}.`,
    `To undo: wtask restore ${shellWord(name)}`,
  ]
    .map(printable)
    .join("\n");
}

function trashTable(items: TrashItem[]): string {
  if (items.length === 0) return "The trash is empty.";
  const rows = items.map(({ name, branch, bytes, removed_at, expires_at, state, problem }) => {
    const days = Math.ceil((expires_at - now()) / SECONDS_PER_DAY);
    const expires = days > 1 ? `in ${days} days` : "within a day";
    return [
      name,
      branch ?? "",
      formatBytes(bytes),
      ago(removed_at),
      { deleting: "being deleted", missing: "missing", whole: expires, compacted: expires }[state],
      { text: problem ?? "", style: "yellow" as const },
    ];
  });
  return table(["NAME", "BRANCH", "SIZE", "REMOVED", "EXPIRES", "PROBLEM"], rows, {
    drop: ["BRANCH"],
  });
}
