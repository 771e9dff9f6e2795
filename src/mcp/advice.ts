import { shorten } from "../core/shared";

const MAX_MESSAGE_LENGTH = 5000;
const LOOK_FOR_WORK = "Call task_list and claim a pending task that has no owner or open blocker.";
const ASK_THE_USER = "Tell the user. Do not work around it with git or shell commands.";

const CHOICE_IS_THE_USERS = 'The user first chooses one attempt, with "wtask task choose NAME".';

export const CODEX_VARIABLES =
  "Codex starts this server with few of the user's environment variables. If a command lacks one, ask the user to add its name to env_vars of this server in Codex's config.toml.";

/** What a model should do next, by error code. The core's own hints are for a terminal. */
const NEXT_STEPS: Record<string, string> = {
  task_not_found: "Call task_list for the ids.",
  task_claimed: "Leave it to its owner, and choose another task from task_list.",
  task_blocked: `It can be started once those are completed. ${LOOK_FOR_WORK}`,
  blockers_conflict:
    "Their work has to be reconciled first: one is merged and the other updated. Tell the user.",
  task_completed: "Choose another task from task_list.",
  task_bound: "Use that worktree.",
  task_unfinished:
    "Pass complete_task: true if the work is done, or release_task: true to make the task pending again.",
  worktree_not_found: "Call worktree_list for the names.",
  worktree_removed: "Create another worktree, or ask the user to restore this one.",
  worktree_occupied: "Give the task a worktree of its own with worktree_create.",
  worktree_busy: "Try again in a moment.",
  worktree_unhealthy:
    'Do not carry on in another checkout. Ask the user to repair it with "wtask doctor".',
  main_checkout: "Name a worktree from worktree_list, or make one with worktree_create.",
  name_needed: "Pass a name or a task_id.",
  invalid_name: "Choose another name.",
  name_taken: "Choose another name.",
  branch_exists: "Choose another name, or pass that branch as branch to continue on it.",
  remote_branch_exists:
    "Pass that branch as branch to continue on it, or a base_ref to start anew.",
  work_at_risk:
    'Nothing was removed, and you cannot discard work. Commit it and try again, or call worktree_keep. Only the user can discard it: with "Remove…" in the editor, or with "wtask remove --discard" in their own terminal.',
  removal_blocked: `Nothing was removed. Try again once that has ended, or call worktree_keep. ${ASK_THE_USER}`,
  folder_in_use: `Nothing was removed. Leave the folder in your own shell and try again, or call worktree_keep. ${ASK_THE_USER}`,
  command_not_started: "Correct the command if that is the cause. Otherwise tell the user.",
  server_failed:
    "The servers that this call started have been ended. Mend the cause that the output shows, and try again.",
  still_running: "It has not failed. Do not repeat it: call wait with that call_id for its result.",
  call_not_found: "Look at the worktree to see how far it got, before you repeat it.",
  uncommitted_work: "If that work is finished, pass commit with a message.",
  operation_paused: "Resolve the conflicts in its files and commit, or have its agent do so.",
  integration_conflict: "Call worktree_update, resolve the conflicts, and try again.",
  verify_failed: "Call worktree_update, mend what worktree_verify then shows, and try again.",
  target_moved: "Try again.",
  task_has_attempts: CHOICE_IS_THE_USERS,
  attempt_not_chosen: CHOICE_IS_THE_USERS,
  message_needed: "Pass a message.",
  setup_cancelled: 'Finish it by running "wtask setup" in the worktree, or tell the user.',
  agent_needed: "Pass one of them as agent. If there is none, tell the user.",
  issue_unread:
    'Ask the user to read it with "wtask task show ID" in their own terminal. Do not fetch it yourself.',
  no_claim: LOOK_FOR_WORK,
  claim_open: "Call task_complete or task_release with its task_id first.",
  no_worktree:
    "Call task_claim with its task_id, which makes one. Do not work in another checkout.",
  outside_worktree: "Use a path inside it, relative to its top.",
  file_not_found: "Check the path, which is relative to the top of the worktree.",
  file_too_large: "Work on it with a shell command.",
  binary_file: "Look at it with a shell command.",
  text_not_found: "Read the file, and copy the text exactly.",
  text_ambiguous: "Add the lines around it to old_text.",
};

/** The errors come from the other bundle's classes, so they are known by their fields. */
export function explainToModel(error: unknown): string {
  const { code, kind, message } = error as { code?: string; kind?: string; message?: string };
  const fallback = kind === "invalid" ? "Correct the arguments and try again." : ASK_THE_USER;
  const cause = shorten(message ?? String(error), MAX_MESSAGE_LENGTH);
  return `${code ?? "unexpected"}: ${cause}\nNext: ${NEXT_STEPS[code ?? ""] ?? fallback}`;
}
