import { shorten, t } from "../../shared";
import type { WorktreeRecord } from "../../store";
import { finding, type Finding } from "./finding";

/** They come back with a restore, but whoever wrote them has not finished with the worktree. */
export function findUnsentComments({ comments }: WorktreeRecord): Finding[] {
  if (comments.length === 0) return [];
  const items = comments.map(({ file, line, text }) => `${file}:${line} ${shorten(text, 80)}`);
  return [finding("comments", t("Review comments have not been sent."), { items })];
}
