import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { git } from "../../support/sandbox";

/** What the model's user writes, wherever that is. */
export const isUsersText = (content: string) => /^text\d+$/.test(content);

/** The files of a checkout, without its link to git and the packages that can be installed again. */
export function filesOf(checkout: string) {
  const files: Record<string, string> = {};
  for (const entry of readdirSync(checkout, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const name = relative(checkout, path);
    if (entry.isDirectory() || /(^|[/\\])\.git($|[/\\])/.test(name)) continue;
    const content = entry.isSymbolicLink() ? readlinkSync(path) : readFileSync(path, "latin1");
    if (!/(^|[/\\])node_modules($|[/\\])/.test(name) || isUsersText(content)) files[name] = content;
  }
  return files;
}

/** All that a user has made in a checkout: its files, what is staged, and its commit. */
export function pictureOf(checkout: string) {
  return {
    files: filesOf(checkout),
    flags: git(checkout, "ls-files", "-v", "--stage"),
    staged: git(checkout, "diff-index", "--cached", "--patch", "HEAD"),
    head: git(checkout, "rev-parse", "HEAD"),
  };
}
