import { formatBytes, t } from "../../core/shared/text";
import type { Editor } from "../editor";

/** The checkout that is kept ready takes disk space, so the main checkout's tooltip owns up to it. */
export function showSpareNote(editor: Editor): void {
  editor.rowContributions.push({
    notes: ({ worktree, project }) => {
      const spare = worktree.main ? project.manager.spare.status() : undefined;
      if (spare?.state !== "ready") return [];
      const size = formatBytes(spare.bytes);
      return [{ tooltip: t("A checkout is ready for the next worktree, and takes {0}", size) }];
    },
  });
}
