import { pendingApproval, readApproved } from "../config/approval";
import type { GuardedKey } from "../config/definition";
import { readConfig } from "../config/read-config";
import type { Repository } from "../repository";
import { t } from "../shared/text";
import type { WorktreeRecord } from "../store/schema";

type CommandKey = "setup" | "teardown" | "verify";

/** The commands in force, or null if none may run before an approval. */
export function approvedCommands(repo: Repository, key: CommandKey): string[] | null {
  const commands = readConfig(repo)[key];
  const asked = pendingApproval(repo)?.settings;
  if (!asked) return commands;
  // Passing the earlier checks would claim more than it shows.
  if (key === "verify" && asked.verify) return null;
  const approved = readApproved(repo);
  if (approved[key]) return commands;
  // Without its variables, a command that resets a worktree's database would reset the main one.
  const lacksVariables = asked.env && !approved.env && commands.length > 0;
  return asked[key] || lacksVariables ? null : commands;
}

/** The same, for a caller that is about to run them. */
export function commandsToRun(repo: Repository, key: CommandKey): string[] | null {
  const commands = approvedCommands(repo, key);
  if (commands) warnIfWaiting(repo, key);
  return commands;
}

/** Says so if the value about to be used is not the one in the repository's files. */
export function warnIfWaiting(repo: Repository, key: GuardedKey): void {
  const pending = pendingApproval(repo);
  if (!pending || !(key in pending.settings || key in pending.removed)) return;
  repo.warn(
    key in readApproved(repo)
      ? t(
          'The repository\'s "{0}" has changed or is gone. The approved value is used until you approve that: wtask approve',
          key,
        )
      : t('The repository\'s "{0}" is left out until you approve it: wtask approve', key),
  );
}

export function isUntrusted({ pull_request }: Pick<WorktreeRecord, "pull_request">): boolean {
  return pull_request?.trusted === false;
}
