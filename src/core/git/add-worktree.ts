import * as fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { failed, hasErrorCode, t } from "../shared";
import { canonical, exists, readIfPresent, samePath, slashed, uniqueKey } from "../system";
import { isTrue } from "./config";
import type { GitRepository } from "./git-repository";
import { declareNotBare } from "./not-bare";
import type { Git } from "./runner";
import { SharedMode } from "./shared-mode";
import { knowsRecordsOf } from "./version";
import { retryingRaces } from "./worktree";
import { readGitLink, writeGitLink } from "./worktree-links";

// `git worktree add` writes its record file by file where every other git reads it, and one that
// meets an empty `commondir` or the stand-in for HEAD dies. So the same record is made aside, as
// gitrepository-layout(5) describes it, and appears by one rename.

export interface NewWorktree {
  /** A folder directly in the common dir, so that a draft in it is as deep as a record. */
  drafts: string;
  /** Absent or empty. */
  path: string;
  /** A branch that no other worktree holds, or a commit for a detached HEAD. */
  head: { branch: string } | { commit: string };
  /** Git's configuration in the main checkout. */
  settings: ReadonlyMap<string, string>;
  /** Adds the caller's own files to the record. */
  furnish: (gitDir: string) => void;
}

/**
 * What `git worktree add --no-checkout` does, run in the main checkout. Returns the record.
 * Call it under the repository's lock.
 */
export async function addWorktree(
  { git, gitVersion, commonDir }: GitRepository,
  worktree: NewWorktree,
): Promise<string> {
  const { settings } = worktree;
  const storage = settings.get("extensions.refstorage") ?? "files";
  const isRelative = isTrue(settings.get("worktree.userelativepaths"));
  const needsGit =
    !knowsRecordsOf(gitVersion) ||
    // Refs that are stored outside the git folder have a place there that only git knows.
    (storage !== "files" && storage !== "reftable") ||
    // The first relative link changes the repository's format, which git refuses where it is unsafe.
    (isRelative && !isTrue(settings.get("extensions.relativeworktrees"))) ||
    // Behind a link, a draft would not find the common dir.
    !samePath(dirname(canonical(worktree.drafts)), commonDir);
  if (needsGit) return leaveToGit(git, worktree);

  const shared = new SharedMode(settings.get("core.sharedrepository"));
  const draft = join(worktree.drafts, `record.${uniqueKey()}.tmp`);
  try {
    shared.makeFolderFor(join(commonDir, "worktrees"), draft);
    fs.writeFileSync(join(draft, "commondir"), "../..\n");
    await writeHead(git, draft, worktree.head, { shared, reftable: storage === "reftable" });
    await inheritSettings(git, draft, { commonDir, settings }, shared);
    await declareNotBare(git, draft, settings);
    worktree.furnish(draft);

    shared.makeFolder(worktree.path);
    const path = canonical(worktree.path);
    const link = (from: string, to: string): string =>
      slashed(isRelative ? relative(from, to) : to);
    for (let attempt = 1; ; attempt++) {
      const gitDir = freeRecord(commonDir, basename(path));
      fs.writeFileSync(join(draft, "gitdir"), `${link(gitDir, join(path, ".git"))}\n`);
      // This link comes first: git prunes a record whose folder has none.
      writeGitLink(path, `gitdir: ${link(path, gitDir)}\n`);
      shared.makeFolder(dirname(gitDir));
      try {
        fs.renameSync(draft, gitDir);
        return gitDir;
      } catch (error) {
        // Another git has just taken the name, or pruned the empty folder around it.
        const overtaken = hasErrorCode(error, "ENOENT", "ENOTEMPTY", "EEXIST", "EPERM");
        if (!overtaken || attempt === 5) throw error;
      }
    }
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    throw error;
  }
}

/** Git sets HEAD itself, so that its format, its reflog and the user's hook are as usual. */
async function writeHead(
  git: Git,
  draft: string,
  head: NewWorktree["head"],
  { shared, reftable }: { shared: SharedMode; reftable: boolean },
): Promise<void> {
  // Without a HEAD git does not take the folder for a repository. Under reftable this one stays.
  const stubs = { HEAD: `ref: refs/heads/${reftable ? ".invalid" : "wtask-unborn"}\n` };
  shared.makeFolder(join(draft, "refs"));
  if (reftable) {
    shared.makeFolder(join(draft, "reftable"));
    Object.assign(stubs, { "refs/heads": "this repository uses the reftable format\n" });
  }
  for (const [name, text] of Object.entries(stubs)) {
    fs.writeFileSync(join(draft, name), text);
    shared.apply(join(draft, name));
  }
  await git
    .withEnv({ GIT_DIR: draft })
    .run(
      "branch" in head
        ? ["symbolic-ref", "HEAD", `refs/heads/${head.branch}`]
        : ["update-ref", "--no-deref", "HEAD", head.commit],
    );
}

/** The main checkout's sparse patterns and own settings, but for those that say where it is. */
async function inheritSettings(
  git: Git,
  draft: string,
  { commonDir, settings }: { commonDir: string; settings: NewWorktree["settings"] },
  shared: SharedMode,
): Promise<void> {
  const copy = (name: string, setting: string): Buffer | null => {
    const content = isTrue(settings.get(setting)) ? readIfPresent(join(commonDir, name)) : null;
    if (!content) return null;
    shared.makeFolder(dirname(join(draft, name)));
    fs.writeFileSync(join(draft, name), content);
    shared.apply(join(draft, name));
    return content;
  };
  copy("info/sparse-checkout", "core.sparsecheckout");
  const own = copy("config.worktree", "extensions.worktreeconfig")?.toString() ?? "";
  const unset = ["config", "--file", join(draft, "config.worktree"), "--unset-all"];
  const absentIsFine = { expect: [0, 5] };
  if (/bare/i.test(own)) await git.run([...unset, "core.bare", "true"], absentIsFine);
  if (/worktree/i.test(own)) await git.run([...unset, "core.worktree"], absentIsFine);
}

/** The name is part of refs such as `worktrees/<id>/HEAD`, and has to be fit for one. */
function freeRecord(commonDir: string, folder: string): string {
  const id = folder
    .replace(/\.{2,}/g, ".")
    .replace(/^\.|^@$|(?<=@)\{|[^!-~\u0080-\uffff]|[~^:?*[\\]/g, "-")
    .replace(/(\.lock)+$/, "");
  for (let number = 0; ; number++) {
    const gitDir = join(commonDir, "worktrees", `${id}${number || ""}`);
    if (!exists(gitDir)) return gitDir;
  }
}

async function leaveToGit(
  git: Git,
  { path, head, settings, furnish }: NewWorktree,
): Promise<string> {
  const start =
    "branch" in head ? ["--", path, head.branch] : ["--detach", "--", path, head.commit];
  await retryingRaces(() => git.run(["worktree", "add", "--no-checkout", ...start]));
  const gitDir = readGitLink(path);
  if (!gitDir) throw failed("not_registered", t("Git did not register {0}.", path));
  await declareNotBare(git, gitDir, settings);
  furnish(gitDir);
  return gitDir;
}
