import type { Command } from "commander";
import type { AttemptReport, Task } from "../../core/manager";
import { formatSeconds, invalid, printable, shellWord, WtaskError } from "../../core/shared";
import { taskId } from "../arguments";
import { table, type Cell, type Style } from "../format";
import { thisTask, thisWorktree } from "../here";
import type { Session } from "../session";

const VERIFY_STYLES: Partial<Record<AttemptReport["verified"], Style>> = {
  passed: "green",
  failed: "red",
  stale: "yellow",
};

export function addAttemptCommands(task: Command, session: Session): void {
  task
    .command("attempts")
    .description("compare a task's attempts")
    .argument("[id]", "the task (default: this worktree's)", taskId)
    .action(async (given: number | undefined) => {
      const manager = await session.open();
      const id = given ?? (await thisTask(manager));
      const attempts = await manager.attempts.compare(id);
      session.print({ attempts }, () => renderAttempts(id, attempts));
    });

  task
    .command("choose [name]")
    .description("make an attempt its task's worktree, and move the other attempts to the trash")
    .option("--discard", "go on although work exists only in another attempt")
    .option("--undo", "take a choice back (default: the latest)")
    .action(async (name: string | undefined, options: { discard?: boolean; undo?: boolean }) => {
      if (options.undo && options.discard)
        throw invalid("bad_call", "--undo and --discard do not go together.");
      await (options.undo ? undo(session, name) : choose(session, name, options.discard));
    });
}

async function choose(
  session: Session,
  name: string | undefined,
  discard?: boolean,
): Promise<void> {
  const manager = await session.open();
  const { error, ...choice } = await manager.attempts.choose(
    name ?? thisWorktree(manager),
    { discard },
    session.controls(),
  );
  const { task, removed } = choice;
  const chosen = await manager.worktrees.get(task.worktree ?? name);
  session.shell.ifStranded(chosen.path);
  const word = shellWord(chosen.name);
  report(session, choice, error, [
    `Chose ${chosen.name} for #${task.id}, which is ${statusOf(task)}.`,
    removed.length > 0 && `Moved to the trash: ${removed.join(", ")}. No branch was deleted.`,
    `To merge it: wtask integrate ${word}`,
    `To undo: wtask task choose --undo ${word}`,
  ]);
}

async function undo(session: Session, name: string | undefined): Promise<void> {
  const manager = await session.open();
  const { error, ...undone } = await manager.attempts.undoChoice(name, session.controls());
  const { task, restored } = undone;
  report(session, undone, error, [
    restored.length > 0 && `Restored ${restored.join(", ")}.`,
    error
      ? `${undone.name} is still chosen.`
      : `${undone.name} is no longer chosen. #${task.id} is ${statusOf(task)}.`,
  ]);
}

function report(
  session: Session,
  result: object,
  error: WtaskError | null,
  lines: (string | false)[],
): void {
  const text = (): string => lines.flatMap((line) => (line ? printable(line) : [])).join("\n");
  if (!error || !session.json) session.print(result, text);
  if (!error) return;
  session.fail(error, result);
  // The other exit codes promise that nothing changed.
  session.exitCode = 1;
}

function statusOf({ status }: Task): string {
  return status.replace("_", " ");
}

export function renderAttempts(id: number, attempts: readonly AttemptReport[]): string {
  if (attempts.length === 0)
    return `Task #${id} has no attempts. Make some: wtask work ${id} --attempts 3`;
  const rows = attempts.map((it): Cell[] => [
    it.chosen ? `${it.name} (chosen)` : it.name,
    it.agent ?? "",
    {
      text: it.outcome?.replace("_", " ") ?? "",
      style: it.outcome === "done" ? undefined : "yellow",
    },
    sizeOf(it),
    { text: it.verified === "none" ? "not run" : it.verified, style: VERIFY_STYLES[it.verified] },
    it.seconds === null ? "" : formatSeconds(it.seconds),
    it.cost_usd === null ? "" : `$${it.cost_usd.toFixed(2)}`,
  ]);
  const shown = table(["NAME", "AGENT", "OUTCOME", "CHANGE", "VERIFY", "TIME", "COST"], rows, {
    drop: ["COST"],
  });
  const [first, second] = attempts.map(({ name }) => shellWord(name));
  if (!second) return shown;
  return `${shown}\n\n${printable(`To compare two: wtask diff ${first} ${second}`)}\nTo keep one: wtask task choose NAME`;
}

function sizeOf({ files, insertions, deletions, uncommitted }: AttemptReport): string {
  if (files === null) return "unknown";
  if (files === 0) return "none";
  const size = `${files} ${files === 1 ? "file" : "files"} +${insertions} -${deletions}`;
  return uncommitted ? `${size} (${uncommitted} uncommitted)` : size;
}
