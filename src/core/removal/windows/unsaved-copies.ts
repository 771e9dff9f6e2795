import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative } from "node:path";
import { excludePath, readGitLink, withoutIgnored } from "../../git";
import { firstFreeName } from "../../model";
import type { Repository } from "../../repository";
import { deleteFile, exists, readTextIfPresent, slashed } from "../../system";
import type { UnsavedEditor } from "./unsaved-record";

/** In git's record of the worktree: the copies that nobody has been told of, each ending in NUL. */
const LIST = "wtask-unsaved-copies";

/** `a.ts` becomes `a.unsaved.ts`, so that both versions go to the trash and come back. */
export async function putAside(
  repo: Repository,
  { path: top, gitDir }: { path: string; gitDir: string },
  { path, text, untitled }: UnsavedEditor,
): Promise<void> {
  if (text === null) return;
  const isStranger = untitled === true || isAbsolute(path);
  const file = join(top, isStranger ? basename(path) : path);
  const { dir, name, ext } = parse(file);
  const copyAs = (mark: string): string => join(dir, `${name}.${mark}${ext}`);
  const copy = copyAs(firstFreeName("unsaved", (mark) => exists(copyAs(mark))));

  // What git was not meant to see must not be committed under its new name.
  const checkout = checkoutAround(top, dir);
  const git = repo.git.inCheckout(checkout);
  const inner = (it: string): string => slashed(relative(checkout, it));
  const visible = await withoutIgnored(git, [inner(file), inner(copy)]);
  if (visible.includes(inner(copy)) && (isStranger || !visible.includes(inner(file)))) {
    const commonDir = await git.text(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
    excludePath(commonDir, inner(copy));
  }
  mkdirSync(dir, { recursive: true });
  writeFileSync(copy, text, { flag: "wx", mode: 0o600 });
  appendFileSync(join(gitDir, LIST), `${slashed(relative(top, copy))}\0`);
}

/** The copies in a restored worktree, from its top. Each is named only once. */
export function takeUnsavedCopies(top: string): string[] {
  const gitDir = readGitLink(top);
  if (!gitDir) return [];
  const copies = new Set(readTextIfPresent(join(gitDir, LIST))?.split("\0"));
  deleteFile(join(gitDir, LIST));
  return [...copies].filter((copy) => copy !== "" && exists(join(top, copy)));
}

/** A submodule has ignore rules of its own. */
function checkoutAround(top: string, folder: string): string {
  const isTop = folder.length <= top.length || exists(join(folder, ".git"));
  return isTop ? folder : checkoutAround(top, dirname(folder));
}
