import type { IntegratedState } from "../../core/manager";
import { t } from "../../core/shared";
import type { RowNote } from "../editor";
import type { WorktreeRow } from "../model/project";

export function mergedNotes({ worktree: { merged } }: WorktreeRow): RowNote[] {
  return merged?.state === "integrated" ? [{ text: t("merged"), tooltip: explain(merged) }] : [];
}

function explain({ how, into }: IntegratedState): string {
  const target = into ?? "";
  if (how === "squashed") return t("Its changes are in {0}, squashed", target);
  if (how === "rebased") return t("Its commits are in {0}, rebased or cherry-picked", target);
  return t("Merged into {0}", target);
}
