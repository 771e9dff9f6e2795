import { Option, type Command } from "commander";
import { once } from "node:events";
import { tmpdir } from "node:os";
import type { RunControls, WorktreeManager } from "../../core/manager";
import { toWtaskError } from "../../core/shared";
import {
  hasKeyboard,
  isEditorTerminal,
  openKeyboard,
  signalTree,
  type ProcessResult,
  type ProcessTree,
} from "../../core/system";
import type { Session } from "../session";

// What the commands share that hand the terminal to another program and pass on its exit code.

export interface AttachOptions {
  /** For a terminal that closes with us: keeps the output in sight until a key is pressed. */
  pause?: boolean;
}

const TIMED_OUT = 124;
const OWN_FAILURE = 125;
const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export function attachedCommand(parent: Command, session: Session, usage: string): Command {
  return parent
    .command(usage)
    .addOption(new Option("--pause").hideHelp())
    .exitOverride((badCall) => {
      session.failureExitCode = OWN_FAILURE;
      throw badCall;
    });
}

export async function attach(
  session: Session,
  { pause }: AttachOptions,
  work: (manager: WorktreeManager, controls: RunControls) => Promise<number>,
): Promise<void> {
  const signals = passSignals();
  try {
    const manager = await session.open();
    // Left inside a worktree, this process would itself count as working there.
    // A terminal's own process does not, and the editor names the tab after its folder.
    if (!pause || !isEditorTerminal()) process.chdir(tmpdir());
    session.exitCode = await work(manager, {
      ...signals.controls,
      attached: true,
      onProgress: (message) => session.note(message),
      onOutput: (text) => process.stderr.write(text),
    });
  } catch (error) {
    session.fail(toWtaskError(error));
    session.exitCode = OWN_FAILURE;
  }
  const askedToEnd = signals.stop();
  if (pause && !askedToEnd && hasKeyboard()) await waitForKey(session);
}

export function exitCodeOf(session: Session, { exitCode, timedOut }: ProcessResult): number {
  if (timedOut) session.note("The command ran out of time, and was ended.");
  return timedOut ? TIMED_OUT : exitCode;
}

/** Signals cancel the preparations, and once the command runs they go to it. */
function passSignals(): { controls: RunControls; stop: () => boolean } {
  const stopper = new AbortController();
  let tree: ProcessTree | undefined;
  let askedToEnd = false;
  const pass = (signal: NodeJS.Signals): void => {
    const byKeyboard = (signal === "SIGINT" || signal === "SIGQUIT") && hasKeyboard();
    askedToEnd ||= !byKeyboard;
    if (!tree) stopper.abort();
    // The terminal has sent it to the command too, and a second Ctrl+C often means "quit".
    else if (!byKeyboard) signalTree(tree, signal);
  };
  for (const signal of PASSED_SIGNALS) process.on(signal, pass);
  return {
    controls: { signal: stopper.signal, onSpawn: (started) => (tree = started) },
    stop: () => {
      for (const signal of PASSED_SIGNALS) process.off(signal, pass);
      return askedToEnd;
    },
  };
}

async function waitForKey(session: Session): Promise<void> {
  session.note(`\nEnded with exit code ${session.exitCode}. Press any key to close.`);
  await once(openKeyboard().setRawMode(true).resume(), "data");
  // The editor would report the same failure again, as that of the terminal itself.
  session.exitCode = 0;
}
