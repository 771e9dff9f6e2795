import { parse } from "jsonc-parser";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod/mini";
import type { Repository } from "../repository";
import { t } from "../shared";
import { canonical, exists, isInside, listIfPresent, readTextIfPresent, samePath } from "../system";

const EXTENSION = ".code-workspace";

const workspaceSchema = z.object({
  folders: z.array(z.object({ path: z.optional(z.string()), uri: z.optional(z.string()) })),
});

/**
 * A sentence for each folder that a workspace file names outside the worktree at `top`. Such a
 * folder looks like part of the copy. Without `file`, all of the worktree's files are read.
 */
export async function describeOutsideFolders(
  repo: Repository,
  top: string,
  file?: string,
): Promise<string[]> {
  const source = repo.primary.checkout?.path;
  if (samePath(top, source ?? "")) return [];
  const names = file ? [relative(top, canonical(file))] : await workspaceFilesIn(repo, top);
  const sentences = names.flatMap((name) =>
    foldersNamedBy(join(top, name)).flatMap((given) => {
      const from = (checkout: string): string => canonical(resolve(checkout, dirname(name), given));
      const [folder, original] = [from(top), from(source ?? top)];
      if (isInside(top, folder)) return [];
      if (!samePath(folder, original) && exists(original)) {
        const message = t(
          '"{0}" in {1} leads elsewhere from this worktree. The original is {2}, and was not copied.',
          given,
          name,
          original,
        );
        return [message];
      }
      if (!exists(folder)) return [];
      return t(
        "{0} is still the original, although {1} shows it beside this worktree. Changes there are not isolated.",
        folder,
        name,
      );
    }),
  );
  return [...new Set(sentences)];
}

/** The tracked ones, and those at the top, which VS Code offers to open. */
async function workspaceFilesIn(repo: Repository, top: string): Promise<string[]> {
  const tracked = await repo.git.inCheckout(top).fields(["ls-files", "-z", "--", `*${EXTENSION}`]);
  return [...new Set([...listIfPresent(top).filter((it) => it.endsWith(EXTENSION)), ...tracked])];
}

function foldersNamedBy(file: string): string[] {
  try {
    const { folders } = workspaceSchema.parse(parse(readTextIfPresent(file) ?? ""));
    return folders.flatMap(
      ({ path, uri }) => path ?? (uri?.startsWith("file:") ? fileURLToPath(uri) : []),
    );
  } catch {
    // VS Code cannot open it either, and says why.
    return [];
  }
}
