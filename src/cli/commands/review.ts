import { Option, type Command } from "commander";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { ChangedFile, ConflictReport, CountedFile } from "../../core/manager";
import { printable } from "../../core/shared";
import { paint, table, type Cell, type Style } from "../format";
import { thisWorktree } from "../here";
import type { Session } from "../session";

export function addReviewCommands(program: Command, session: Session): void {
  program
    .command("diff [name] [other]")
    .description(
      "show all that a worktree changed, committed or not, or how another differs from it",
    )
    .option("--name-status", "list the files only")
    .addOption(new Option("--stat", "count the changed lines of each file").conflicts("nameStatus"))
    .action(
      async (
        given: string | undefined,
        other: string | undefined,
        options: { nameStatus?: boolean; stat?: boolean },
      ) => {
        const manager = await session.open();
        const { integration } = manager;
        const name = given ?? thisWorktree(manager);
        if (options.stat) {
          const files = await integration.diffStat(name, other);
          session.print({ files }, () => statTable(files));
          return;
        }
        if (!session.json && !options.nameStatus) {
          return integration.readPatch({ name, other, binary: !process.stdout.isTTY }, printPatch);
        }
        const review =
          other === undefined
            ? await integration.changedFiles(name)
            : { files: await integration.compare(name, other) };
        session.print(review, () => fileTable(review.files));
      },
    );

  program
    .command("conflicts")
    .description(
      "find merge conflicts between worktrees and with their targets, uncommitted work included",
    )
    .action(async () => {
      const report = await (await session.open()).integration.conflicts();
      for (const { name, reason } of report.unknown)
        session.warn(`${name} could not be checked: ${reason}`);
      session.print(report, () => describeConflicts(report));
      if (report.unknown.length > 0) session.exitCode = 1;
    });
}

function describeConflicts({ conflicts, unknown }: ConflictReport): string {
  if (conflicts.length === 0) return unknown.length === 0 ? "No conflicts." : "";
  const rows = conflicts.flatMap(({ a, b, unresolved, files: [first = "", ...more] }) => [
    [a, unresolved ? "(unresolved)" : b, first],
    ...more.map((file) => ["", "", file]),
  ]);
  return table(["WORKTREE", "CONFLICTS WITH", "IN"], rows);
}

export function fileTable(files: readonly ChangedFile[]): string {
  return table(
    null,
    files.map(({ status, path, renamed_from }) => [
      status,
      renamed_from ? `${renamed_from} → ${path}` : path,
    ]),
  );
}

function statTable(files: readonly CountedFile[]): string {
  if (files.length === 0) return "";
  const rows = files.map(({ path, renamed_from, insertions, deletions }): Cell[] => [
    renamed_from ? `${renamed_from} → ${path}` : path,
    insertions === null ? "binary" : { text: `+${insertions}`, style: "green" },
    deletions === null ? "" : { text: `-${deletions}`, style: "red" },
  ]);
  const counted = (count: number, noun: string): string =>
    `${count} ${noun}${count === 1 ? "" : "s"}`;
  const total = (field: "insertions" | "deletions"): number =>
    files.reduce((sum, file) => sum + (file[field] ?? 0), 0);
  return `${table(null, rows)}\n${counted(files.length, "file")} changed, ${counted(total("insertions"), "insertion")}(+), ${counted(total("deletions"), "deletion")}(-)`;
}

const LINE_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

/** A pipe gets the exact bytes, for `git apply`. A terminal gets colour, and no file's escape codes. */
async function printPatch(patch: Readable): Promise<void> {
  if (!process.stdout.isTTY) {
    for await (const chunk of patch)
      await new Promise((done) => process.stdout.write(chunk as Buffer, done));
    return;
  }
  for await (const line of createInterface({ input: patch, crlfDelay: Infinity })) {
    const text = line.split("\t").map(printable).join("\t");
    process.stdout.write(`${paint(LINE_STYLES[line.charAt(0)], text)}\n`);
  }
}
