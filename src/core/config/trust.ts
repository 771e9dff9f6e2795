import type { Repository } from "../repository";
import { refused, shellWord, t } from "../shared";
import type { WorktreeRecord } from "../store";
import { isSet, pendingApproval, readApproved } from "./approval";
import type { GuardedKey } from "./definition";
import { hasPlaceholder } from "./placeholders";
import { readConfig } from "./read-config";

type CommandKey = "setup" | "teardown" | "verify";

/** The commands in force, or null if none may run before an approval. */
export function approvedCommands(repo: Repository, key: CommandKey): string[] | null {
  const commands = readConfig(repo)[key];
  const asked = pendingApproval(repo)?.settings;
  if (!asked) return commands;
  // Passing the earlier checks would claim more than it shows.
  if (key === "verify" && isSet(asked.verify)) return null;
  const approved = readApproved(repo);
  if (isSet(approved[key])) return commands;
  // Without its variables, a command that resets a worktree's database would reset the main one.
  const lacksVariables = asked.env && !approved.env && commands.length > 0;
  return isSet(asked[key]) || lacksVariables ? null : commands;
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
    isSet(readApproved(repo)[key])
      ? t(
          'The repository\'s "{0}" has changed or is gone. The approved value is used until you approve that: wtask approve',
          key,
        )
      : t('The repository\'s "{0}" is left out until you approve it: wtask approve', key),
  );
}

/** The variables of a first, unapproved `env` that set a worktree apart, and have no other value. */
export function missingVariables(repo: Repository): string[] {
  const asked = pendingApproval(repo)?.settings.env;
  if (!asked || readApproved(repo).env) return [];
  const { env } = readConfig(repo);
  return Object.entries(asked)
    .filter(([name, value]) => hasPlaceholder(value) && !Object.hasOwn(env, name))
    .map(([name]) => name);
}

/** Without them, a command would use the main checkout's database or ports. */
export function requireVariables(repo: Repository): void {
  const missing = missingVariables(repo);
  if (missing.length === 0) return;
  throw refused(
    "approval_needed",
    t(
      "The repository's \"env\" gives each worktree its own {0}, and is not approved yet. Without it, a command could use the main checkout's data.",
      missing.join(", "),
    ),
    { hint: "wtask approve" },
  );
}

export function isUntrusted({ pull_request }: Pick<WorktreeRecord, "pull_request">): boolean {
  return pull_request?.trusted === false;
}

export function requireTrusted(worktree: Pick<WorktreeRecord, "name" | "pull_request">): void {
  if (!isUntrusted(worktree)) return;
  throw refused(
    "untrusted_code",
    t(
      '"{0}" is a pull request that you have not trusted yet, and this would run its code.',
      worktree.name,
    ),
    { hint: `wtask setup ${shellWord(worktree.name)} --trust` },
  );
}
