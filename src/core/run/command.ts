import { requireVariables } from "../config";
import { eventOf, findLive, requireReadable, surveyWorktrees } from "../model";
import type { Repository } from "../repository";
import { invalid, now, shorten, t, toWtaskError, type Controls } from "../shared";
import type { HeldLease, Lease, Transaction, WorktreeRecord } from "../store";
import {
  describeCommand,
  runProcess,
  type CommandLine,
  type ProcessOptions,
  type ProcessResult,
  type ProcessTree,
} from "../system";
import { holdWorktree } from "./hold";
import { prepareForCommand, variablesOf } from "./variables";
import { waitForSetup } from "./waiting";

export interface RunRequest {
  command: CommandLine;
  /** The shell line that it stands for, where the command itself would say less. */
  shownAs?: string;
  timeoutSeconds?: number;
}

export interface RunControls
  extends Controls, Pick<ProcessOptions, "attached" | "outputAsError" | "endlessInput"> {
  onSpawn?: (tree: ProcessTree) => void;
}

/** A worktree that has been checked, and is held for one command. */
export interface Occupancy {
  record: WorktreeRecord;
  held: HeldLease;
  env: Record<string, string>;
}

export const PREVIEW_LENGTH = 120;
const LOGGED_LENGTH = 2000;

/** Runs a command in a linked worktree. A broken one is an error: no other checkout stands in. */
export async function runCommand(
  repo: Repository,
  name: string,
  request: RunRequest,
  controls: RunControls = {},
): Promise<ProcessResult> {
  checkCommand(request.command);
  const label = (cwd: string): string => shorten(describeRequest(request, cwd), PREVIEW_LENGTH);
  const occupancy = await occupy(repo, name, { kind: "command", label }, controls);
  try {
    return await runHeld(repo, occupancy, request, controls);
  } finally {
    occupancy.held.release();
  }
}

function describeRequest({ command, shownAs }: RunRequest, cwd: string): string {
  return describeCommand(shownAs === undefined ? command : { shell: shownAs }, cwd);
}

/** The folder for a terminal, once git and the disk have confirmed it. */
export async function verifiedPath(repo: Repository, name: string): Promise<string> {
  return requireReadable(findLive(repo, await surveyWorktrees(repo), name)).path;
}

export function checkCommand(command: CommandLine): void {
  const program = "shell" in command ? command.shell : command[0];
  if (!program?.trim()) throw invalid("command_needed", t("Give a command to run."));
}

/** Waits for setup, then holds the worktree for one command. */
export async function occupy(
  repo: Repository,
  name: string,
  { kind, label }: { kind: Lease["kind"]; label: (path: string) => string },
  controls: Controls,
  alsoRecord?: (tx: Transaction, record: WorktreeRecord, lease: Lease) => void,
): Promise<Occupancy> {
  requireVariables(repo);
  await waitForSetup(repo, name, controls);
  const { facts, lease: held } = await holdWorktree(
    repo,
    name,
    (_, { path }) => ({ kind, label: label(path) }),
    (tx, record, lease) => {
      record.last_command_at = now();
      if (kind !== "server") record.last_command_preview = lease.label;
      alsoRecord?.(tx, record, lease);
    },
  );
  const { record } = facts;
  try {
    if (record.setup?.state === "failed") {
      repo.warn(t('The setup of "{0}" has failed, so it may not be ready.', record.name));
    }
    return { record, held, env: await variablesOf(repo, facts) };
  } catch (error) {
    held.release();
    throw error;
  }
}

export async function runHeld(
  repo: Repository,
  { record, held, env: variables }: Occupancy,
  request: RunRequest,
  controls: RunControls,
): Promise<ProcessResult> {
  const { command, shownAs, timeoutSeconds } = request;
  const { kind, label, id: mark } = held.lease;
  const cwd = record.path;
  const logged = kind === "agent" ? label : shorten(describeRequest(request, cwd), LOGGED_LENGTH);
  const log = (event: string, fields?: object): void =>
    repo.store.log(event, { ...eventOf(record), command: logged, ...fields });
  const onSpawn = (pid: number): void => {
    controls.onSpawn?.({ pid, mark });
    held.setChild(pid);
  };
  const timeoutMs = timeoutSeconds && timeoutSeconds * 1000;

  log("worktree.run.before");
  try {
    const line = shownAs ?? ("shell" in command ? command.shell : command.join(" "));
    const env = prepareForCommand(repo, cwd, variables, line);
    const result = await runProcess({ ...controls, command, cwd, env, timeoutMs, mark, onSpawn });
    if (result.timedOut) log("worktree.run.timeout", { seconds: timeoutSeconds });
    else log("worktree.run.after", { exit_code: result.exitCode });
    return result;
  } catch (error) {
    log("worktree.run.failed", { error: toWtaskError(error).message });
    throw error;
  }
}
