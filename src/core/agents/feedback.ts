import { stripVTControlCharacters } from "node:util";
import type { ReviewComment } from "../model";
import { printable } from "../shared";
import { MAX_MESSAGE_BYTES } from "./messages";

// What agents are told. Like their prompts, it is not translated.

const MAX_FILES = 20;

export function commentFeedback(comment: ReviewComment): string {
  const { file, line, end_line, code, commit, text } = comment;
  const lines = end_line > line ? `${line}-${end_line}` : line;
  const version = commit ? `, as it was before your changes (${commit.slice(0, 12)})` : "";
  return `Review comment on ${printable(file)}:${lines}${version}\n${fenced(code)}\n${text}`;
}

/** Takes the details of a `verify_failed` error. */
export function verifyFeedback({ step, exit_code, output }: Record<string, unknown>): string {
  const end = stripVTControlCharacters(typeof output === "string" ? output : "")
    .trimEnd()
    .slice(-MAX_MESSAGE_BYTES / 4);
  return [
    `Verification failed: "${String(step)}" ended with exit code ${String(exit_code)}. Fix the cause.`,
    end ? `The end of its output:\n${fenced(end)}` : "It printed nothing.",
  ].join("\n");
}

/** For files that git has left in conflict in the agent's own worktree. */
export function unresolvedFeedback(files: readonly string[]): string {
  return [
    "Git has stopped at conflicts in these files:",
    listOf(files),
    "Resolve them so that the changes of both sides are kept, and take out every conflict marker.",
  ].join("\n");
}

/** For a conflict that a merge would run into. */
export function conflictFeedback(other: string, files: readonly string[]): string {
  return `Your changes conflict with ${printable(other)}${files.length > 0 ? ` in:\n${listOf(files)}` : "."}`;
}

function listOf(files: readonly string[]): string {
  const lines = files.slice(0, MAX_FILES).map((file) => `- ${printable(file)}`);
  if (files.length > MAX_FILES) lines.push(`- and ${files.length - MAX_FILES} more`);
  return lines.join("\n");
}

/** The fence is longer than any in the text, which therefore cannot end it. */
function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
