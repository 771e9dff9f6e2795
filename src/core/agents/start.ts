import { isUntrusted } from "../config";
import type { Agent, Starter } from "../model";
import type { Repository } from "../repository";
import type { RunControls } from "../run";
import { hasErrorCode, t } from "../shared";
import { hasKeyboard, inScratchFolder, type ProcessResult } from "../system";
import { choose, type AgentProgram } from "./catalog";
import { interactiveCommand, type AgentCommand } from "./command";
import { engage, isStopCode, type Ending, type Engagement } from "./engage";
import { promptFor } from "./prompt";
import type { Signal } from "./signals";

export interface StartOptions extends Starter {
  /** What it is told first, after the task if the conversation is new. */
  message?: string;
  /** Begins a new conversation, though the agent has one here. */
  fresh?: boolean;
}

const LOOK_MS = 300;
/** An agent that has lost a conversation says so as it starts. */
const REFUSAL_MS = 15_000;

/** Runs an agent in a worktree until it ends: in its last conversation there, or on the bound task. */
export async function startAgent(
  repo: Repository,
  name: string,
  agentName: string | undefined,
  controls: RunControls = {},
  { message, fresh, ...starter }: StartOptions = {},
): Promise<ProcessResult> {
  const program = choose(repo, agentName);
  // With no terminal, a program has nobody to wait for.
  const mayWait = !!program.known || (!!controls.attached && hasKeyboard());
  const state = mayWait ? "open" : "running";
  const use = { program, starter, unattended: false, goesOn: !fresh, state } as const;
  const engaged = await engage(repo, name, use, controls);
  let ending: Ending = { state: "failed", exit_code: null };
  const endOf = ({ exitCode }: ProcessResult): Ending => ({
    state: engaged.occupancy.held.wasStopped() ? "stopped" : stateAfter(exitCode),
    exit_code: exitCode,
  });
  try {
    const began = Date.now();
    let result = await converse(program, engaged, engaged.conversation, message, controls);
    const wasRefused = !result.wasHeard && Date.now() - began < REFUSAL_MS;
    if (engaged.conversation && wasRefused && endOf(result).state === "failed") {
      controls.onProgress?.(t("Its conversation could not be continued, so a new one begins."));
      result = await converse(program, engaged, null, message, controls);
    }
    ending = endOf(result);
    return { exitCode: result.exitCode, timedOut: false };
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) ending.state = "stopped";
    throw error;
  } finally {
    await engaged.end(ending);
  }
}

async function converse(
  program: AgentProgram,
  engaged: Engagement,
  earlier: string | null,
  message: string | undefined,
  controls: RunControls,
): Promise<ProcessResult & { wasHeard: boolean }> {
  const { record, env } = engaged.occupancy;
  const isReopened = earlier !== null;
  const conversation = earlier ?? crypto.randomUUID();
  const isSilent = isReopened && message === undefined;
  const prompt = isSilent ? undefined : promptFor(engaged, { message, knowsTask: isReopened });
  const isTrusted = !isUntrusted(record);
  const run = { prompt, conversation, isReopened, isTrusted };
  const command = await interactiveCommand(program, run, record.path);
  if (command.includes(conversation)) engaged.noteConversation(conversation);

  const { signals } = program.known ?? {};
  if (!signals) return { ...(await engaged.run({ command }, controls)), wasHeard: false };
  return inScratchFolder((scratch) => {
    const added: Record<string, string> = {};
    const pass = (name: string, value: string): void => void (added[name] = value);
    const watched = { folder: record.path, conversation, isReopened, scratch, pass };
    const read = orNothing(() => signals.read({ ...watched, env: { ...process.env, ...env } }));
    if (read && isSilent) engaged.noteSignal({ activity: "idle" });
    return runWatched(engaged, { command, env: added }, read, controls);
  });
}

async function runWatched(
  engaged: Engagement,
  request: AgentCommand,
  read: (() => Signal | undefined) | undefined,
  controls: RunControls,
): Promise<ProcessResult & { wasHeard: boolean }> {
  let wasHeard = false;
  const look = (): void => {
    const signal = read && orNothing(read);
    if (!signal) return;
    wasHeard = true;
    engaged.noteSignal(signal);
  };
  const timer = read && setInterval(look, LOOK_MS);
  try {
    const result = await engaged.run(request, controls);
    look();
    return { ...result, wasHeard };
  } finally {
    clearInterval(timer);
  }
}

/** The agent works on whether or not its files can be read. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function stateAfter(exitCode: number): Agent["state"] {
  if (exitCode === 0) return "finished";
  return isStopCode(exitCode) ? "stopped" : "failed";
}
