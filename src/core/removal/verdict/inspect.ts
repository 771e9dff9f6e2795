import { readlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readConfig } from "../../config";
import { findPausedCommand } from "../../git";
import { checkIntegrated } from "../../merged";
import { targetFinder, type WorktreeFacts } from "../../model";
import type { Repository } from "../../repository";
import { isAsWeMadeIt } from "../../setup";
import { t, toWtaskError } from "../../shared";
import {
  canonical,
  exists,
  haveSameContent,
  isInside,
  samePath,
  statOf,
  toRaw,
  toText,
  type RawPath,
} from "../../system";
import { judgeLostFolder } from "../lost-folder";
import { sortReplaceable } from "../replaceable/sort";
import { emptyScan, scanFiles, type FileScan } from "./changed-files";
import { findUnsentComments } from "./comments";
import { findDependents } from "./dependents";
import { finding, pathFindings, type Finding, type Verdict } from "./finding";
import { findOwnSettings, findUnheldCommits } from "./git-state";
import type { IgnoredRules } from "./ignored";
import { findSharedHooks } from "./shared-hooks";
import { findSubmoduleHistory, holdsOwnWork } from "./submodules";
import { findBlocks, findUsers, isDisplaced } from "./users";
import { classifier, declaredMatcher, nameOf } from "./well-known";

export interface Inspection {
  facts: WorktreeFacts;
  verdict: Verdict;
  scan: FileScan;
  /** When it began, in milliseconds. What was written later has not been judged. */
  startedAt: number;
}

interface InspectOptions {
  /** Also reads what is too slow for a removal that someone waits for. */
  thorough?: boolean;
  /** Nobody sees a verdict that has no objection, so such a one need not say whether it is merged. */
  quiet?: boolean;
  /** Processes that do not count as running inside. */
  excused?: readonly number[];
}

/** Runs every check, side by side. One that fails blocks the removal: unknown is not clean. */
export async function inspect(
  repo: Repository,
  all: readonly WorktreeFacts[],
  facts: WorktreeFacts,
  { thorough = false, quiet = false, excused }: InspectOptions = {},
): Promise<Inspection> {
  const startedAt = Date.now();
  const lost = judgeLostFolder(repo, all, facts);
  const blocks = [...findBlocks(repo, all, facts), ...lost.blocks];
  const verdict: Verdict = { blocks, at_risk: [], noted: [], integrated: false };
  const { path, gitDir } = facts;
  if (facts.main || blocks.some(({ kind }) => kind === "check_failed")) {
    return { facts, verdict, scan: emptyScan(), startedAt };
  }
  const orBlock = <T>(check: Promise<T>, nothing: T): Promise<T> =>
    check.catch((error: unknown) => {
      const message = t("A check failed: {0}", toWtaskError(error).message);
      if (!blocks.some((it) => it.message === message))
        blocks.push(finding("check_failed", message));
      return nothing;
    });

  const [scan, state, hooks, users, knownProgress, dependents] = await Promise.all([
    orBlock(scanWorktree(repo, facts, thorough), emptyScan()),
    orBlock(inspectGitState(repo, facts), []),
    isDisplaced(facts) ? [] : orBlock(findSharedHooks(repo, path), []),
    orBlock(findUsers(repo, facts, excused), { atRisk: [], noted: [] }),
    quiet ? null : inspectProgress(repo, facts),
    findDependents(repo, all, facts),
  ]);
  const history = gitDir
    ? await orBlock(findSubmoduleHistory(repo, { path, gitDir }, scan.submodules), [])
    : [];
  const edits = thorough ? await orBlock(findPackageEdits(repo, facts, scan), []) : [];

  const kinds = [
    "changed",
    "untracked",
    "hidden",
    "ignored",
    "unreadable",
    "nested_repository",
  ] as const;
  verdict.at_risk = [
    ...lost.at_risk,
    ...kinds.flatMap((kind) => pathFindings(kind, scan[kind])),
    ...pathFindings("submodule", scan.submodule),
    ...(history.length > 0
      ? [finding("submodule", t("A submodule's history exists nowhere else."), { items: history })]
      : []),
    ...state,
    ...hooks,
    ...findUnsentComments(facts.record),
    ...users.atRisk,
  ];
  const objects = blocks.length + verdict.at_risk.length > 0;
  const progress =
    knownProgress ??
    (objects ? await inspectProgress(repo, facts) : { noted: [], integrated: false });
  verdict.noted = [
    ...pathFindings("build_output", scan.output),
    ...pathFindings("package_edits", edits),
    ...progress.noted,
    ...dependents,
    ...users.noted,
  ];
  verdict.noted.push(...lost.noted);
  verdict.integrated = progress.integrated;
  return { facts, verdict, scan, startedAt };
}

async function scanWorktree(
  repo: Repository,
  facts: WorktreeFacts,
  thorough: boolean,
): Promise<FileScan> {
  const { health, gitDir, head } = facts;
  if (health !== "missing") return scanFiles(repo.git, ignoredRules(repo, facts, thorough));
  // The folder is gone, but what was staged is still in git's record of it.
  if (!gitDir || !exists(join(gitDir, "index"))) return emptyScan();
  const args = head
    ? ["diff-index", "--cached", "--name-only", "-z", head, "--"]
    : ["ls-files", "-z"];
  return { ...emptyScan(), changed: await repo.git.inGitDir(gitDir).fields(args) };
}

/** Reads every file's times, so it is left to the removals that nobody waits for. */
async function findPackageEdits(
  repo: Repository,
  { path, gitDir }: WorktreeFacts,
  scan: FileScan,
): Promise<string[]> {
  const checkout = { top: path, gitDir, isDeclared: declaredMatcher(readConfig(repo).disposable) };
  const paths = [...scan.disposable, ...scan.disposableFiles];
  return (await sortReplaceable(checkout, paths)).flatMap(({ unexplained }) => unexplained);
}

function ignoredRules(repo: Repository, facts: WorktreeFacts, thorough: boolean): IgnoredRules {
  const top = facts.path;
  return {
    top,
    thorough,
    kindOf: classifier(top, readConfig(repo).disposable),
    isCopy: (path) => isCopy(repo, facts, path),
    holdsOwnWork: (path) => holdsOwnWork(repo.git, join(top, path)),
  };
}

async function isCopy(repo: Repository, facts: WorktreeFacts, path: RawPath): Promise<boolean> {
  if (isAsWeMadeIt(facts, toText(path))) return true;
  const mainPath = repo.primary.checkout?.path;
  // In a bare repository that checkout can be removed too, and its files are the originals.
  if (!mainPath || samePath(mainPath, facts.path)) return false;
  const [here, main] = [`${toRaw(facts.path)}/${path}`, toRaw(mainPath)];
  if (statOf(here)?.isSymbolicLink() && exists(toText(here))) {
    const target = resolve(dirname(toText(here)), readlinkSync(toText(here)));
    if (samePath(target, join(mainPath, toText(path)))) return true;
  }
  // Builds copy the top folder's .env into their output.
  for (const original of new Set([path, nameOf(path)])) {
    const there = `${main}/${original}`;
    if ((await haveSameContent(here, there)) && !isReachedThrough(facts.path, there)) return true;
  }
  return false;
}

/** The main checkout's file is no second copy if a link on its way leads into this worktree. */
function isReachedThrough(top: string, path: RawPath): boolean {
  return isInside(top, canonical(dirname(toText(path))));
}

async function inspectGitState(repo: Repository, facts: WorktreeFacts): Promise<Finding[]> {
  const { gitDir } = facts;
  if (!gitDir) return [];
  const [commits, paused, settings] = await Promise.all([
    findUnheldCommits(repo, { ...facts, gitDir }),
    findPausedCommand(repo.git.inGitDir(gitDir)),
    findOwnSettings(repo, gitDir),
  ]);
  const operation = paused ? [finding("operation", t("A git {0} is under way.", paused))] : [];
  return [...commits, ...operation, ...settings];
}

/** The branch keeps its commits either way, so a failure here stops only an automatic removal. */
async function inspectProgress(
  repo: Repository,
  facts: WorktreeFacts,
): Promise<{ noted: Finding[]; integrated: boolean }> {
  try {
    const { head, branch, record } = facts;
    const target = (await targetFinder(repo, [facts]))(facts);
    const { state, commits } = await checkIntegrated(repo, { ...record, head, branch, target });
    if (state !== "unmerged") return { noted: [], integrated: state === "integrated" };
    let message = t("Its commits are not merged yet.");
    if (target && branch) {
      message =
        commits === 1
          ? t("1 commit is not in {0} yet; the branch {1} keeps it.", target, branch)
          : t(
              "{0} commits are not in {1} yet; the branch {2} keeps them.",
              commits,
              target,
              branch,
            );
    }
    return { noted: [finding("unmerged", message)], integrated: false };
  } catch (error) {
    const message = t(
      "Whether it is merged could not be checked: {0}",
      toWtaskError(error).message,
    );
    return { noted: [finding("unmerged", message)], integrated: false };
  }
}
