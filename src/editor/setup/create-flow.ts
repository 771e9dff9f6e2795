import type { CreateRequest, Worktree } from "../../core/manager";
import { t } from "../../core/shared/text";
import type { Editor } from "../editor";
import type { Project } from "../model/project";
import { withProgress } from "../ui/messages";
import { enterWorktree } from "../windows";

/** The one way that the editor makes a worktree. */
export async function createWorktree(
  editor: Editor,
  project: Project,
  request: CreateRequest,
  { open }: { open: boolean },
): Promise<Worktree> {
  const worktree = await withProgress(t("Creating the worktree"), (controls) =>
    project.manager.worktrees.create(request, controls),
  );
  if (open) await enterWorktree(editor, project, worktree);
  return worktree;
}
