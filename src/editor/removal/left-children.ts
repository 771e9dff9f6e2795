import { t } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { someOf } from "../ui/labels";
import { buildsOn } from "../views/stack-notes";

/** After a removal: who still builds on work that has not landed. */
export async function childrenLeftBy(removed: readonly WorktreeRow[]): Promise<string[]> {
  const found: string[] = [];
  for (const { project, worktree } of removed) {
    if (!project.rows.some((row) => buildsOn(row.worktree, worktree))) continue;
    // The rows may not know yet that it has just landed, or that a child has gone with it.
    const current = await project.manager.worktrees.list();
    const children = current.filter((it) => buildsOn(it, worktree));
    if (children.length === 0) continue;
    const names = someOf(
      children.map(({ name }) => name),
      5,
    );
    found.push(t('"{0}" is not merged, and these still build on it: {1}.', worktree.name, names));
  }
  return found;
}
