import { devNull } from "node:os";
import { readStatus, type Git, type GitOptions } from "../git";
import type { Lacking } from "../merged";
import type { Controls } from "../shared";
import { commitsToCopy, mergeChange, rebaseCommits, type Run } from "./from-start";

export const STRATEGIES = ["merge", "squash", "rebase", "cherry-pick"] as const;
export type Strategy = (typeof STRATEGIES)[number];

/** What is to be put on top of what. */
export interface Recipe {
  strategy: Strategy;
  target: string;
  /** The commits of the target and of the work. */
  onto: string;
  head: string;
  /** The work's branch or, without one, the worktree's name. */
  label: string;
  /** The subject of the bound task. */
  subject: string | null;
}

/** How to build it. */
export interface Build extends Recipe {
  /** Options for every git that runs. */
  settings: readonly string[];
  /** The commits that the target lacks, where git would count others. */
  commits: readonly Lacking[] | null;
  /** A commit on `onto` with the merged content, where git would merge from the wrong start. */
  merged: string | null;
}

/** These copy the commits one by one, and leave merge commits out. */
export function replaysCommits(strategy: Strategy): boolean {
  return strategy === "rebase" || strategy === "cherry-pick";
}

export function mergeMessage(branch: string, into: string): string {
  return `Merge branch '${branch}' into ${into}`;
}

/** Makes the result the detached HEAD of a scratch checkout. Returns the files in conflict, if any. */
export async function buildResult(git: Git, build: Build, controls: Controls): Promise<string[]> {
  const { strategy, onto, head, commits, merged } = build;
  const run = runner(git, [...QUIET_SETTINGS, ...build.settings], controls);

  await run(["reset", "--hard", "--no-recurse-submodules", strategy === "rebase" ? head : onto]);
  return conflictsOf(git, async () => {
    if (strategy === "merge") {
      const message = mergeMessage(build.label, build.target);
      const change = merged && { from: onto, to: merged };
      if (change) await mergeChange(git, run, { other: head, change, message, options: [] });
      else await run(["merge", "--no-edit", "--no-autostash", "-m", message, head]);
    } else if (strategy === "squash") {
      if (merged) await run(["cherry-pick", "--no-commit", merged]);
      else await run(["merge", "--squash", "--ff", "--no-autostash", head]);
      const input = await squashMessage(git, build);
      await run(["commit", "--cleanup=whitespace", "--file=-"], { input });
    } else if (strategy === "rebase") {
      await rebase(git, run, onto, commits);
    } else {
      const picks = await (commits ? commitsToCopy(git, commits) : unpicked(git, build));
      if (picks.length === 0) return;
      const input = `${picks.join("\n")}\n`;
      await run(["cherry-pick", "-x", "--keep-redundant-commits", "--stdin"], { input });
    }
  });
}

/** Rebases the checkout's own branch and no other. Without `commits`, git chooses them. */
export async function rebase(
  git: Git,
  run: Run,
  onto: string,
  commits: readonly Lacking[] | null,
): Promise<void> {
  const options = ["--no-update-refs", "--no-autosquash", "--no-fork-point", "--no-autostash"];
  if (commits) await rebaseCommits(git, run, { commits, onto, options });
  else await run(["rebase", ...options, onto]);
}

export function runner(git: Git, settings: readonly string[], controls: Controls): Run {
  const usual = withHooks(controls);
  return (args, options = {}) =>
    git.run([...settings, ...args], {
      ...usual,
      ...options,
      env: { ...usual.env, ...options.env },
    });
}

/** Runs a merge or the like. A stop at conflicts gives their files; any other failure is thrown. */
export async function conflictsOf(git: Git, work: () => Promise<unknown>): Promise<string[]> {
  try {
    await work();
    return [];
  } catch (error) {
    const conflicted = (await readStatus(git)).filter(({ kind }) => kind === "conflicted");
    if (conflicted.length === 0) throw error;
    return conflicted.map(({ path }) => path);
  }
}

/** For a git command that runs the user's hooks or asks for a signature, and may take any time. */
export function withHooks({ signal, onOutput }: Controls): GitOptions {
  return { signal, onStderr: onOutput, timeoutMs: null, env: { GIT_EDITOR: ":" } };
}

/** Options for git in a checkout whose hooks may be a stranger's. */
export const NO_HOOKS = ["-c", `core.hooksPath=${devNull}`];

const QUIET_SETTINGS = ["rerere.enabled=false", "maintenance.auto=false", "gc.auto=0"].flatMap(
  (setting) => ["-c", setting],
);

function unpicked(git: Git, { onto, head }: Recipe): Promise<string[]> {
  const options = ["--reverse", "--topo-order", "--no-merges", "--cherry-pick", "--right-only"];
  return git.lines(["rev-list", ...options, `${onto}...${head}`, "--"]);
}

/** A single commit keeps its message. Several are listed under the task's subject. */
async function squashMessage(git: Git, build: Build): Promise<string> {
  const { onto, head, subject, label, commits } = build;
  const options = ["-z", "--no-merges", "--no-show-signature", "--format=%B", "--stdin"];
  const [order, revisions] = commits?.length
    ? ["--no-walk=unsorted", commits.map(({ commit }) => commit)]
    : ["--reverse", [`${onto}..${head}`]];
  const messages = await git.fields(["log", ...options, order], {
    input: `${revisions.join("\n")}\n`,
  });
  if (messages.length === 1 && messages[0]) return messages[0];
  return [subject ?? label, ...messages.map((message) => `* ${message.trim()}`)].join("\n\n");
}
