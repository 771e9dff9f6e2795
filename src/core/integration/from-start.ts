import { readStatus, throwawayCommit, type Git, type GitOptions } from "../git";
import type { Lacking } from "../merged";

// Git merges and rebases from the fork point, and takes no other. After a squash or a revert the
// work starts elsewhere. These leave the states that git's own commands do, so that a stop at
// conflicts is continued or aborted as usual.

export type Run = (args: string[], options?: GitOptions) => Promise<unknown>;

export interface Merge {
  /** The commit or ref that becomes the second parent. */
  other: string;
  /** The change that the merge brings. */
  change: { from: string; to: string };
  message: string;
  options: string[];
}

export async function mergeChange(git: Git, run: Run, merge: Merge): Promise<void> {
  const { other, change, message, options } = merge;
  const pick = await throwawayCommit(git, change.to, [change.from], message);
  // Git would say that the merge went well, before anything has been merged.
  await run(["merge", ...options, "--strategy=ours", "--no-commit", "--no-autostash", other], {
    onStderr: undefined,
  });
  try {
    await run(["cherry-pick", "--no-commit", pick]);
  } catch (error) {
    // Committed as it is, that merge would drop the other side's work.
    const hasConflicts = (await readStatus(git)).some(({ kind }) => kind === "conflicted");
    if (!hasConflicts) await git.run(["merge", "--quit"]);
    throw error;
  }
  await run(["hook", "run", "--ignore-missing", "pre-merge-commit"]);
  await run(["commit", "--allow-empty", "--cleanup=whitespace", "--message", message]);
}

/** Rebases HEAD, taking exactly these commits. */
export async function rebaseCommits(
  git: Git,
  run: Run,
  { commits, onto, options }: { commits: readonly Lacking[]; onto: string; options: string[] },
): Promise<void> {
  const picks = await commitsToCopy(git, commits);
  // Git's shell appends the name of the list to the command.
  const list = picks.length > 0 ? `printf 'pick %s\\n' ${picks.join(" ")} >` : "echo noop >";
  await run(["rebase", ...options, "--interactive", "--empty=drop", "--onto", onto, "HEAD"], {
    env: { GIT_SEQUENCE_EDITOR: list },
  });
}

/** Merges are left out. Of a commit that amends a landed one, only the amendment is new. */
export function commitsToCopy(git: Git, commits: readonly Lacking[]): Promise<string[]> {
  return Promise.all(
    commits
      .filter(({ isMerge }) => !isMerge)
      .map(async ({ commit, amends }) => {
        if (!amends) return commit;
        const text = (await git.run(["cat-file", "commit", commit])).stdout.toString("latin1");
        const input = Buffer.from(text.replace(/^parent \w+$/m, `parent ${amends}`), "latin1");
        return git.text(["hash-object", "-t", "commit", "-w", "--stdin"], { input });
      }),
  );
}
