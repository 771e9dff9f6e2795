import { findFilteredEdits, type Git } from "../git";
import { refused, t } from "../shared";
import { toText } from "../system";
import { fileList } from "./file-list";

/**
 * Once a file is staged, git takes it for unchanged and overwrites what a clean filter hid.
 * `written` is asked only if the checkout has such a file.
 */
export async function requireNothingHidden(
  git: Git,
  written: () => ReadonlySet<string> | Promise<ReadonlySet<string>>,
): Promise<void> {
  const hiding = (await findFilteredEdits(git)).map(toText);
  if (hiding.length === 0) return;
  const paths = await written();
  const files = hiding.filter((path) => paths.has(path));
  if (files.length === 0) return;
  throw refused(
    "hidden_content",
    t(
      'These files in {0} hold content that git does not record, such as a notebook\'s output, and it would be lost. Move them elsewhere, get them back without it by "git restore", and try again:\n{1}',
      git.cwd,
      fileList(files),
    ),
    { details: { files, path: git.cwd } },
  );
}
