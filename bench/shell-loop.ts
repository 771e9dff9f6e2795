import { execFileSync } from "node:child_process";

/** Runs a script in one shell, so that starting processes from Node adds nothing to git's time. */
export function inShell(cwd: string, script: string, args: string[]): string {
  return execFileSync("sh", ["-ec", script, "sh", ...args], { cwd, encoding: "utf8" });
}

// Only a branch with commits of its own gets the trial merge that would find a squash.
const FACTS = `
  git worktree list --porcelain
  for path; do
    git -C "$path" status --porcelain --untracked-files=all
    counts=$(git -C "$path" rev-list --left-right --count HEAD...main)
    case $counts in 0*) ;; *) git -C "$path" merge-tree --write-tree main HEAD ;; esac
  done`;

/** What `wtask list --status` says: each checkout's changes, ahead and behind, and whether it is merged. */
export function statusWithGit(main: string, worktrees: string[]): string {
  return inShell(main, FACTS, [main, ...worktrees]);
}
