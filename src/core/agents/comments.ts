import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findLive, recordOf, requireLinked, surveyWorktrees, type ReviewComment } from "../model";
import type { Repository } from "../repository";
import { invalid, shorten, t } from "../shared";
import type { WorktreeRecord } from "../store";
import { uniqueKey } from "../system";
import { MAX_MESSAGE_BYTES } from "./messages";

/** With its code and its place, a comment still fits in one message. */
const MAX_TEXT_BYTES = MAX_MESSAGE_BYTES / 2;
const MAX_CODE_LENGTH = MAX_MESSAGE_BYTES / 16;

/** Keeps a new comment, or the new text of one with an `id`, until it is sent. */
export async function saveComment(
  repo: Repository,
  name: string,
  comment: Omit<ReviewComment, "id"> & { id?: string },
): Promise<ReviewComment> {
  const bytes = Buffer.byteLength(comment.text);
  if (comment.text.trim() === "") throw invalid("message_needed", t("The comment is empty."));
  if (bytes > MAX_TEXT_BYTES) {
    const message = t("The comment has {0} bytes; the limit is {1}.", bytes, MAX_TEXT_BYTES);
    throw invalid("text_too_long", message);
  }
  const code = shorten(comment.code, MAX_CODE_LENGTH);
  const saved = { ...comment, code, id: comment.id ?? uniqueKey() };
  await change(repo, name, ({ comments }) => {
    // Another window may have sent it meanwhile. The new text is then a new comment.
    const index = comments.findIndex(({ id }) => id === saved.id);
    comments[index < 0 ? comments.length : index] = saved;
  });
  return saved;
}

export function deleteComment(repo: Repository, name: string, id: string): Promise<void> {
  return change(repo, name, (record) => {
    record.comments = record.comments.filter((comment) => comment.id !== id);
  });
}

/** Follows code that has moved since the comment was written, if it is there exactly once. */
export function whereItIsNow(worktree: string, comment: ReviewComment): ReviewComment {
  const { file, commit, code, line, end_line } = comment;
  if (commit !== null || code.trim() === "") return comment;
  let content: string;
  try {
    content = `\n${readFileSync(join(worktree, file), "utf8").replaceAll("\r\n", "\n")}\n`;
  } catch {
    // The comment quotes its code, and so does without the file.
    return comment;
  }
  const [before = "", ...after] = content.split(`\n${code}\n`);
  if (after.length !== 1) return comment;
  const moved = before.split("\n").length - line;
  return { ...comment, line: line + moved, end_line: end_line + moved };
}

function change(
  repo: Repository,
  name: string,
  edit: (record: WorktreeRecord) => void,
): Promise<void> {
  return repo.store.transact(async (tx) => {
    const found = findLive(repo, await surveyWorktrees(repo, tx.ledger), name);
    edit(recordOf(tx, requireLinked(found)));
  });
}
