import type { WorktreeManager } from "../core/manager";
import { invalid } from "../core/shared";

// What a command acts on when it is given no name or id.

export function thisWorktree({ location }: WorktreeManager): string {
  const { currentPath, mainPath } = location;
  if (currentPath !== null && currentPath !== mainPath) return currentPath;
  throw invalid("bad_call", "Name a worktree, or run this inside one.", { hint: "wtask list" });
}

export async function thisTask(manager: WorktreeManager): Promise<number> {
  const here = manager.location.currentPath === null ? null : await manager.worktrees.get();
  const id = here?.task_id ?? here?.attempt_of;
  if (id) return id;
  throw invalid("bad_call", "Give a task's id, or run this inside its worktree.", {
    hint: "wtask task list",
  });
}
