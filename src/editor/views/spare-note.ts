import { formatBytes, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

/** The checkout that is kept ready takes disk space, so the main checkout's tooltip owns up to it. */
export function showSpareNote(editor: Editor): void {
  editor.rowContributions.push({
    notes: ({ worktree, project }) => {
      const bytes = worktree.main ? spareBytes(project) : null;
      if (bytes === null) return [];
      const size = formatBytes(bytes);
      return [{ tooltip: t("A checkout is ready for the next worktree, and takes {0}", size) }];
    },
  });
}

function spareBytes(project: Project): number | null {
  try {
    return project.manager.spare.status().bytes;
  } catch {
    // A mistake in the configuration is reported by the command that needs it.
    return null;
  }
}
