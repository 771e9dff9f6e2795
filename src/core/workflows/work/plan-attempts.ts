import { chooseUnattended } from "../../agents";
import { checkBindable, findTask } from "../../model";
import type { Repository } from "../../repository";
import { invalid, t } from "../../shared";

/** Against a slip of the keyboard, as each attempt costs a checkout and an agent's time. */
const MAX_ATTEMPTS = 20;

export interface AttemptRequest {
  ids?: readonly number[];
  integrate?: boolean;
  /** Tries each task in this many worktrees, and leaves the choice to the user. */
  attempts?: number;
  /** Several agents, which take the attempts in turn. */
  agents?: readonly string[];
}

/** The agent of each attempt, in order. Refuses what `--attempts` does not go with. */
export function planAttempts(
  repo: Repository,
  { ids, attempts, agents = [], integrate }: AttemptRequest,
  usual: string,
): string[] | null {
  if (attempts === undefined) {
    if (agents.length <= 1) return null;
    throw invalid("bad_call", t("Several agents can only take turns at attempts."), {
      hint: `Add --attempts ${agents.length}`,
    });
  }
  if (!ids?.length) throw invalid("bad_call", t("Name the task to make attempts at."));
  if (attempts < 1 || attempts > MAX_ATTEMPTS)
    throw invalid("bad_call", t("A task can have 1 to {0} attempts.", MAX_ATTEMPTS));
  if (attempts < agents.length)
    throw invalid("bad_call", t("There are more agents than attempts."));
  if (integrate) throw invalid("bad_call", t("An attempt can be merged only once it is chosen."));
  const ledger = repo.store.ledger();
  for (const id of ids) checkBindable(ledger, findTask(ledger, id));
  const names = agents.map((name) => chooseUnattended(repo, name).name);
  return Array.from({ length: attempts }, (_, at) => names[at % names.length] ?? usual);
}
