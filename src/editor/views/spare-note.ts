import { formatBytes, t } from "../../core/shared";
import type { Editor } from "../editor";
import type { Project } from "../model/project";

/** What is kept ready takes disk space, so the main checkout's tooltip owns up to it. */
export function showSpareNote(editor: Editor): void {
  editor.rowContributions.push({
    notes: ({ worktree, project }) =>
      worktree.main ? describeSpare(project).map((tooltip) => ({ tooltip })) : [],
  });
}

function describeSpare(project: Project): string[] {
  try {
    const { bytes, packages } = project.manager.spare.status();
    const size = formatBytes(packages.reduce((sum, it) => sum + it.bytes, 0));
    return [
      bytes !== null &&
        t("A checkout is ready for the next worktree, and takes {0}", formatBytes(bytes)),
      packages.length > 0 && t("Packages are kept for the next worktree, and take {0}", size),
    ].filter((note) => note !== false);
  } catch {
    // A mistake in the configuration is reported by the command that needs it.
    return [];
  }
}
