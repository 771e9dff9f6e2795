// What a model is told before its first call. Claude Code reads only the first 2,048 characters.

const SHARED_STASH =
  "All worktrees share one stash, and their branches, tags, hooks and git configuration. Never use git stash: you could take or drop someone else's work. Commit instead.";

export function leadInstructions(mayIntegrate: boolean): string {
  return [
    "A task says what to do; a git worktree is where. Other agents and the user see the same tasks. Create a task, then a worktree with its task_id.",
    "Hand it to an agent with worktree_agent, or work there yourself with worktree_read, worktree_write and worktree_run. Your own tools may be refused there, as it usually lies outside your folder.",
    "To finish, review with worktree_diff, look for conflicts with worktree_status, and call worktree_update and worktree_verify.",
    mayIntegrate
      ? "The user lets you merge finished work, with worktree_integrate."
      : 'You may not merge work into its target, by git or wtask either: tell the user when it is ready. They can give you that right with "wtask mcp --allow-integrate".',
    "Close a worktree with worktree_closeout. You cannot discard work: only the user can.",
    SHARED_STASH,
  ].join(" ");
}

export const TEAMMATE_INSTRUCTIONS = [
  "Find a task with task_list and claim it with task_claim. The file tools and bash then work in that task's own git worktree; use no other tools to change files.",
  "Any answer may bring task_changes, or messages from the user or the lead: act on them. Leave findings and questions with task_note.",
  "Finish with task_complete, or give the task back with task_release.",
  SHARED_STASH,
].join(" ");
