import type { Git, GitOptions } from "../git/runner";
import { readStatus } from "../git/status";
import type { Controls } from "../shared/controls";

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

/** These copy the commits one by one, and leave merge commits out. */
export function replaysCommits(strategy: Strategy): boolean {
  return strategy === "rebase" || strategy === "cherry-pick";
}

export function mergeMessage(branch: string, into: string): string {
  return `Merge branch '${branch}' into ${into}`;
}

/** Makes the result the detached HEAD of a scratch checkout. Returns the files in conflict, if any. */
export async function buildResult(git: Git, recipe: Recipe, controls: Controls): Promise<string[]> {
  const { strategy, onto, head } = recipe;
  const run = (args: string[], input?: string): Promise<unknown> =>
    git.run([...QUIET_SETTINGS, ...args], { ...withHooks(controls), input });

  await run(["reset", "--hard", "--no-recurse-submodules", strategy === "rebase" ? head : onto]);
  return conflictsOf(git, async () => {
    if (strategy === "merge") {
      const message = mergeMessage(recipe.label, recipe.target);
      await run(["merge", "--no-edit", "--no-autostash", "-m", message, head]);
    } else if (strategy === "squash") {
      await run(["merge", "--squash", "--ff", "--no-autostash", head]);
      await run(["commit", "--cleanup=whitespace", "--file=-"], await squashMessage(git, recipe));
    } else if (strategy === "rebase") {
      await run(["rebase", ...ONLY_THIS_BRANCH, "--no-autostash", onto]);
    } else {
      const unpicked = [
        "--reverse",
        "--topo-order",
        "--no-merges",
        "--cherry-pick",
        "--right-only",
      ];
      const commits = await git.text(["rev-list", ...unpicked, `${onto}...${head}`, "--"]);
      if (commits === "") return;
      await run(["cherry-pick", "-x", "--keep-redundant-commits", "--stdin"], `${commits}\n`);
    }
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

/** Under `rebase.updateRefs`, a rebase would move other branches too. */
export const ONLY_THIS_BRANCH = ["--no-update-refs", "--no-autosquash", "--no-fork-point"];

const QUIET_SETTINGS = ["rerere.enabled=false", "maintenance.auto=false", "gc.auto=0"].flatMap(
  (setting) => ["-c", setting],
);

/** A single commit keeps its message. Several are listed under the task's subject. */
async function squashMessage(git: Git, { onto, head, subject, label }: Recipe): Promise<string> {
  const options = ["-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B"];
  const messages = await git.fields(["log", ...options, `${onto}..${head}`, "--"]);
  if (messages.length === 1 && messages[0]) return messages[0];
  return [subject ?? label, ...messages.map((message) => `* ${message.trim()}`)].join("\n\n");
}
