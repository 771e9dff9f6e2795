import { join } from "node:path";
import { available, chooseUnattended } from "../../agents";
import { requireVariables } from "../../config";
import { verifyCommands } from "../../integration";
import { findTask } from "../../model";
import type { Repository } from "../../repository";
import { invalid, t } from "../../shared";
import type { TaskRecord } from "../../store";
import { ensureFolder, exists, writeAtomically } from "../../system";
import { planAttempts, type AttemptRequest } from "./plan-attempts";
import { isDue } from "./take-task";

export interface WorkRequest extends AttemptRequest {
  /** Default: every pending task, and those that an earlier run left half done. */
  ids?: readonly number[];
  agent?: string;
  /** How many tasks at a time. */
  jobs?: number;
  /** Also merge each task into its target. */
  integrate?: boolean;
  /** How often a failed check goes back to the agent. */
  retries?: number;
  /** For each turn of an agent. */
  timeoutSeconds?: number;
}

export interface WorkPlan extends WorkRequest {
  ids: number[];
  agent: string;
  /** The agent of each attempt. */
  attemptAgents: string[] | null;
  jobs: number;
  retries: number;
  /** Whether there are verify commands. */
  verifies: boolean;
}

/** Fills in the defaults, and refuses what would fail for every task. Changes nothing. */
export function planWork(repo: Repository, request: WorkRequest = {}): WorkPlan {
  const { jobs = 3, retries = 2, timeoutSeconds } = request;
  if (jobs < 1) throw invalid("bad_call", t("At least one task has to run at a time."));
  if (timeoutSeconds === 0) throw invalid("bad_call", t("The time limit must be above zero."));
  const { ledger, problem } = repo.store.ledgerFile.read();
  if (problem) throw problem;
  const tasks = request.ids?.length
    ? [...new Set(request.ids)].map((id) => findTask(ledger, id))
    : ledger.tasks.filter((task) => isDue(ledger, task));
  const agent = chooseUnattended(
    repo,
    request.agent ?? request.agents?.[0] ?? agentToGoOn(repo, tasks),
  ).name;
  const attemptAgents = planAttempts(repo, request, agent);
  requireVariables(repo);
  const verifies = verifyCommands(repo, []).length > 0;
  return {
    ...request,
    ids: tasks.map(({ id }) => id),
    agent,
    attemptAgents,
    jobs,
    retries,
    verifies,
  };
}

function agentToGoOn(repo: Repository, tasks: readonly TaskRecord[]): string | undefined {
  const earlier = tasks.find(({ work }) => work)?.work?.agent;
  return available(repo).find(({ name }) => name === earlier)?.name;
}

/** What the user is to be told before the first run in this clone. Null once they have been. */
export function workNotice(repo: Repository): string | null {
  if (exists(noticeFile(repo))) return null;
  return t(
    "Your verify commands and git hooks will run what the agent wrote, with your rights and without asking.",
  );
}

export function markWorkNoticed(repo: Repository): void {
  ensureFolder(repo.store.folder);
  writeAtomically(noticeFile(repo), "", { flush: false });
}

function noticeFile({ store }: Repository): string {
  return join(store.folder, "work-noticed");
}
