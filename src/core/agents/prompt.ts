import { shorten } from "../shared";
import type { TaskRecord, WorktreeRecord } from "../store";

const WINDOWS = process.platform === "win32";
/** What fits on a command line: 128 KiB an argument on Linux, 8,191 characters through cmd.exe. */
const MAX_DESCRIPTION_LENGTH = WINDOWS ? 3000 : 30_000;

/** The command with the task in place of `${prompt}`. It starts with a word, so it is no option. */
export function withPrompt(
  command: readonly string[],
  worktree: WorktreeRecord,
  task: TaskRecord | undefined,
): string[] {
  const paragraphs = task
    ? [...assignment(task), notice(worktree)]
    : [notice(worktree), "There is no task yet. Ask what to do."];
  let prompt = paragraphs.join("\n\n").replaceAll("\0", "");
  // Agents installed by npm are batch files there, whose arguments end at a line break.
  if (WINDOWS) prompt = prompt.replace(/[\r\n]+/g, " ");
  return command.map((word) => word.replaceAll("${prompt}", () => prompt));
}

function assignment({ id, subject, description }: TaskRecord): string[] {
  const paragraphs = [`Task #${id}: ${subject}`];
  if (description) paragraphs.push(shorten(description, MAX_DESCRIPTION_LENGTH));
  if (description && description.length > MAX_DESCRIPTION_LENGTH) {
    paragraphs.push(`That was cut short. Read all of it with: wtask task show ${id}`);
  }
  return paragraphs;
}

function notice({ path, branch, base }: WorktreeRecord): string {
  return [
    `You are in an isolated checkout, a git worktree at ${path}`,
    branch ? `, on the branch ${branch}` : "",
    base ? `, started from ${base.ref} (${base.commit.slice(0, 12)})` : "",
    ". Work only in this folder: others are using the repository's other checkouts.",
  ].join("");
}
