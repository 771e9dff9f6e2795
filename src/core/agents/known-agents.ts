import { readClaude, readCodex, readCopilot, readGemini, readOpenCode } from "./events";
import type { EventReader } from "./events";
import { watchClaude, watchCodex, watchCopilot, watchOpenCode, type SignalReader } from "./signals";

/**
 * How to run one agent. In arguments, `${prompt}` is what it is told, `${conversation}` the id of
 * its conversation, and `${tmp}` the worktree's temporary folder.
 */
export interface KnownAgent {
  /** Opens it in a terminal, with a first message. */
  interactive: string[];
  /** Opens an earlier conversation in a terminal. */
  reopen?: { args: string[]; withMessage: string[] };
  /** Missing for an agent that cannot be held to editing its worktree. */
  unattended?: {
    /** The narrowest permission that lets it edit its worktree. */
    permission: string[];
    /** Defaults, for an agent that takes its permissions from variables. */
    env?: Record<string, string>;
    first: string[];
    followUp: string[];
    read: EventReader;
    /** The cost that it reports is that of the whole conversation. */
    addsUpCost?: true;
  };
  /** How its state in a terminal is known. Without this, it is only known to be open. */
  signals?: { args?: string[]; read: SignalReader };
  /** Keeps one run apart from the next. Older releases lack the flag, and do not need it. */
  isolation?: string;
  /** Takes the folder as trusted for this run. */
  trust?: string;
}

/** Settings for one session, added to the user's own. */
function claudeHooks(): string {
  const report = (state: string): object => ({ type: "command", command: `wtask agent ${state}` });
  // It waits for a message, and wakes Claude Code with it.
  const listen = { ...report("listen"), asyncRewake: true, timeout: 7 * 24 * 3600 };
  const waiting = [report("waiting")];
  return JSON.stringify({
    hooks: {
      Notification: [
        { matcher: "permission_prompt|idle_prompt|elicitation_dialog", hooks: waiting },
      ],
      Stop: [{ hooks: [...waiting, listen] }],
      StopFailure: [{ hooks: [...waiting, listen] }],
      UserPromptSubmit: [{ hooks: [report("running")] }],
      PostToolUse: [{ hooks: [report("running")] }],
    },
  });
}

const words = (line: string): string[] => line.split(" ");

/** By the name of the program. */
export const KNOWN_AGENTS = new Map<string, KnownAgent>(
  Object.entries({
    claude: {
      interactive: words("--session-id ${conversation} ${prompt}"),
      reopen: { args: words("--resume ${conversation}"), withMessage: ["${prompt}"] },
      unattended: {
        permission: words("--add-dir ${tmp} --permission-mode acceptEdits"),
        first: words(
          "-p --output-format stream-json --verbose --session-id ${conversation} ${prompt}",
        ),
        followUp: words(
          "-p --output-format stream-json --verbose --resume ${conversation} ${prompt}",
        ),
        read: readClaude,
        addsUpCost: true,
      },
      signals: { args: ["--settings", claudeHooks()], read: watchClaude },
    },
    codex: {
      interactive: ["${prompt}"],
      reopen: { args: words("resume ${conversation}"), withMessage: ["${prompt}"] },
      unattended: {
        permission: words("exec --sandbox workspace-write --add-dir ${tmp}"),
        first: words("--json ${prompt}"),
        followUp: words("--json resume ${conversation} ${prompt}"),
        read: readCodex,
      },
      signals: { read: watchCodex },
      isolation: "--no-daemon",
    },
    gemini: {
      interactive: words("--session-id ${conversation} --prompt-interactive ${prompt}"),
      reopen: {
        args: words("--resume ${conversation}"),
        withMessage: words("--prompt-interactive ${prompt}"),
      },
      unattended: {
        permission: words("--include-directories=${tmp} --approval-mode auto_edit"),
        first: words("--output-format stream-json --session-id ${conversation} --prompt ${prompt}"),
        followUp: words("--output-format stream-json --resume ${conversation} --prompt ${prompt}"),
        read: readGemini,
      },
      // No flag gives it hooks for one run, so it has no signals.
      trust: "--skip-trust",
    },
    copilot: {
      interactive: words("--session-id ${conversation} -i ${prompt}"),
      reopen: { args: ["--resume=${conversation}"], withMessage: words("-i ${prompt}") },
      unattended: {
        permission: words("--add-dir ${tmp} --allow-tool=write"),
        first: words("--output-format json --session-id ${conversation} -p ${prompt}"),
        followUp: words("--output-format json --resume=${conversation} -p ${prompt}"),
        read: readCopilot,
      },
      signals: { read: watchCopilot },
    },
    opencode: {
      interactive: words("--prompt ${prompt}"),
      reopen: {
        args: words("--session ${conversation}"),
        withMessage: words("--prompt ${prompt}"),
      },
      unattended: {
        permission: [],
        // By default it runs any command. With nobody to ask, "ask" is a refusal that it reports.
        env: { OPENCODE_PERMISSION: '{"bash":"ask","webfetch":"ask","external_directory":"ask"}' },
        first: words("run --format json ${prompt}"),
        followUp: words("run --format json --session ${conversation} ${prompt}"),
        read: readOpenCode,
      },
      signals: { read: watchOpenCode },
    },
    // It has no way to take a first message and stay open, and no mode between asking and yes to all.
    aider: { interactive: words("--message ${prompt}") },
  }),
);
