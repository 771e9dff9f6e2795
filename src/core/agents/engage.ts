import { delimiter } from "node:path";
import { withoutOtherCheckouts } from "../git";
import {
  currentAgent,
  markStarted,
  recordByKey,
  requireStartable,
  taskWorkedOn,
  type Agent,
  type Starter,
} from "../model";
import type { Repository } from "../repository";
import { occupy, runHeld, type Occupancy, type RunControls } from "../run";
import { refused, shellWord, t, type Controls } from "../shared";
import type { Lease, TaskRecord, Transaction, WorktreeRecord } from "../store";
import {
  commandEnvironment,
  findProgram,
  writeLauncher,
  type ProcessOptions,
  type ProcessResult,
} from "../system";
import { refuseSecondAgent, setAgent } from "./agent-state";
import type { AgentProgram } from "./catalog";
import type { Signal } from "./signals";

export type Ending = Pick<Agent, "state" | "exit_code">;

export interface AgentUse {
  program: AgentProgram;
  starter?: Starter;
  unattended: boolean;
  /** It continues its last conversation here, if it has one. */
  goesOn: boolean;
  /** Default: `running`. */
  state?: Agent["state"];
}

/** A worktree that is held for an agent, until `end`. */
export interface Engagement {
  occupancy: Occupancy;
  task: TaskRecord | undefined;
  /** The conversation to continue. */
  conversation: string | null;
  /** Stores the id at once, so that the conversation outlives a kill. */
  noteConversation: (id: string) => void;
  noteSignal: (signal: Signal) => void;
  run(
    request: { command: string[]; env?: Record<string, string>; timeoutSeconds?: number },
    controls: RunControls & Pick<ProcessOptions, "onErrorOutput">,
  ): Promise<ProcessResult>;
  end(ending: Ending, alsoRecord?: (record: WorktreeRecord) => void): Promise<void>;
}

/** Ended by SIGHUP, SIGINT or SIGTERM, or by Ctrl+C on Windows: someone asked for it. */
export function isStopCode(exitCode: number): boolean {
  return [129, 130, 143, 0xc000013a].includes(exitCode);
}

/** What every start of an agent shares: the checks, the lease, the task's start and the state. */
export async function engage(
  repo: Repository,
  name: string,
  { program, starter, unattended, goesOn, state = "running" }: AgentUse,
  controls: Controls,
): Promise<Engagement> {
  const agent = program.name;
  let task: TaskRecord | undefined;
  let conversation = null as string | null;
  // Going ahead was agreed to for what was known then, not for a setup that is cancelled meanwhile.
  const before = starter?.anyway ? repo.store.ledger().worktrees : [];
  const cancelled = before
    .filter(({ setup }) => setup?.state === "cancelled")
    .map(({ key }) => key);
  const wasCancelled = ({ key }: WorktreeRecord): boolean => cancelled.includes(key);
  const begin = (tx: Transaction, record: WorktreeRecord, lease: Lease): void => {
    refuseSecondAgent(repo, record);
    refuseCancelledSetup(record, unattended || !wasCancelled(record) ? undefined : starter);
    task = taskWorkedOn(tx.ledger, record);
    if (task) {
      requireStartable(tx.ledger, task, { ...starter, agent });
      markStarted(tx, task);
    }
    const earlier = record.conversation;
    const task_id = task?.id ?? null;
    if (goesOn && program.known && earlier?.agent === agent && earlier.task_id === task_id)
      conversation = earlier.id;
    const cost_usd = conversation === null ? null : (earlier?.cost_usd ?? null);
    record.conversation = { agent, id: conversation, task_id, unattended, idle: false, cost_usd };
    record.status = "active";
    record.closeout = null;
    setAgent(tx, record, { name: agent, state, lease: lease.id });
  };
  const occupancy = await occupy(
    repo,
    name,
    { kind: "agent", label: () => agent },
    controls,
    begin,
  );

  const change = (edit: (record: WorktreeRecord, tx: Transaction) => void): Promise<void> =>
    repo.store.transact((tx) => {
      edit(recordByKey(tx.ledger, occupancy.record.key), tx);
    });
  let latest = conversation;
  let noting = Promise.resolve();
  const keepConversation = (record: WorktreeRecord): void => {
    if (record.conversation && record.conversation.id !== latest)
      Object.assign(record.conversation, { id: latest, cost_usd: null });
  };
  const note = (edit: Parameters<typeof change>[0]): void => {
    // The end writes again, and reports a ledger that cannot be written.
    noting = noting.then(() => change(edit)).catch(() => undefined);
  };
  const noteConversation = (id: string): void => {
    if (id === latest || !isConversationId(id)) return;
    latest = id;
    note(keepConversation);
  };
  return {
    occupancy,
    task,
    conversation,
    noteConversation,
    noteSignal: ({ activity, conversation: id }) => {
      if (id) noteConversation(id);
      const next = activity === "idle" || activity === "asking" ? "waiting" : activity;
      note((record, tx) => {
        const lease = occupancy.held.lease;
        if (currentAgent(record, [lease])?.state !== next)
          setAgent(tx, record, { name: agent, state: next, lease: lease.id });
        if (record.conversation) record.conversation.idle = activity === "idle";
      });
    },
    run: ({ command, env: added, timeoutSeconds }, runControls) => {
      const PATH = searchPath(repo, occupancy);
      const env = { ...added, ...occupancy.env, WTASK_AGENT: agent, PATH };
      const request = { command: stillFound(command, PATH), shownAs: agent, timeoutSeconds };
      return runHeld(repo, { ...occupancy, env }, request, runControls);
    },
    end: async (ending, alsoRecord) => {
      await noting;
      await change((record, tx) => {
        keepConversation(record);
        setAgent(tx, record, { name: agent, lease: null, ...ending });
        alsoRecord?.(record);
      }).finally(() => occupancy.held.release());
    },
  };
}

/** It becomes an argument, and must not pass for an option. */
function isConversationId(id: string): boolean {
  return /^\w[\w-]{0,99}$/.test(id);
}

/** Whoever cancelled the setup does not want work to begin in half of one. */
export function refuseCancelledSetup({ name, setup }: WorktreeRecord, starter?: Starter): void {
  if (setup?.state !== "cancelled" || starter?.anyway) return;
  throw refused(
    "setup_cancelled",
    t('The setup of "{0}" was cancelled, so no agent was started.', name),
    {
      hint: `To finish it: wtask setup ${shellWord(name)}\nTo go ahead all the same: wtask agent start ${shellWord(name)} --anyway`,
    },
  );
}

/** The agent's hooks call `wtask`, whether or not the user has installed it. */
function searchPath(repo: Repository, { record, env }: Occupancy): string {
  const { PATH } = commandEnvironment({ ...withoutOtherCheckouts(record.path), ...env });
  const { cliScript } = repo.host;
  return [PATH, cliScript && writeLauncher(cliScript)].filter(Boolean).join(delimiter);
}

/** The agent itself may be installed among another checkout's packages. */
function stillFound([program = "", ...args]: string[], path: string): string[] {
  const isLost = !/[\\/]/.test(program) && !findProgram(program, { path });
  return [(isLost && findProgram(program)) || program, ...args];
}
