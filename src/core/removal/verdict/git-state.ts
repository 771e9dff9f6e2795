import { join } from "node:path";
import { LASTING_REFS, type Git } from "../../git";
import type { Repository } from "../../repository";
import { t } from "../../shared";
import { exists, isInside } from "../../system";
import { finding, type Finding } from "./finding";

/** The refs that each worktree has to itself. */
export const OWN_REFS = ["refs/worktree", "refs/bisect", "refs/rewritten"];
const MAX_LISTED_COMMITS = 200;

/** Commits that only HEAD or the worktree's own refs hold. Those only in its reflog do not count. */
export async function findUnheldCommits(
  repo: Repository,
  { gitDir, branch, head }: { gitDir: string; branch: string | null; head: string | null },
): Promise<Finding[]> {
  const format = "--format=%(objectname) %(objecttype) %(refname)";
  const own = await repo.git.inGitDir(gitDir).lines(["for-each-ref", format, ...OWN_REFS]);
  const refs = own.map((line) => line.split(" "));
  const tips = [...refs.map(([id = ""]) => id), ...(branch === null && head ? [head] : [])];
  const commits =
    tips.length > 0 ? await listCommits(repo.git, tips, ["--not", ...LASTING_REFS]) : [];

  const findings: Finding[] = [];
  if (commits.length > 0) {
    const message =
      commits.length === 1
        ? t("1 commit is on no branch.")
        : t("{0} commits are on no branch.", commits.length);
    findings.push(finding("commits", message, { items: commits.slice(0, MAX_LISTED_COMMITS) }));
  }
  const items = refs.filter(([, type]) => type !== "commit").map(([, , name = ""]) => name);
  if (items.length > 0) {
    findings.push(finding("own_refs", t("It has git refs of its own."), { items }));
  }
  return findings;
}

/** Each commit's short id and subject. A `^` before a revision leaves out what it holds. */
export function listCommits(git: Git, revisions: string[], options: string[]): Promise<string[]> {
  const format = ["--no-commit-header", "--format=%h %s"];
  return git.lines(["rev-list", ...format, "--ignore-missing", "--stdin", ...options], {
    input: revisions.map((revision) => `${revision}\n`).join(""),
  });
}

/** What sparse checkout and we ourselves set for one worktree. */
const DERIVED_SETTING = /^(core\.(sparsecheckout(cone)?|bare|worktree)|index\.sparse|wtask\..*)$/;

/** Settings made with `git config --worktree`. Only their names are shown: a value may be secret. */
export async function findOwnSettings(repo: Repository, gitDir: string): Promise<Finding[]> {
  const read = async (folder: string): Promise<string[]> => {
    const file = join(folder, "config.worktree");
    return exists(file) ? repo.git.fields(["config", "--file", file, "--list", "-z"]) : [];
  };
  const own = await read(gitDir);
  const inherited = new Set(own.length > 0 ? await read(repo.commonDir) : []);
  const items = own.flatMap((setting) => {
    const [key = "", value = ""] = setting.split("\n");
    const ourHooks = key === "core.hookspath" && isInside(repo.commonDir, value);
    return inherited.has(setting) || DERIVED_SETTING.test(key) || ourHooks ? [] : [key];
  });
  if (items.length === 0) return [];
  return [finding("own_config", t("It has git settings of its own."), { items })];
}
