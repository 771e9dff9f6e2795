import { dirname } from "node:path";
import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { simpleGit } from "simple-git";
import { cancelled, failed, invalid, t } from "../shared";
import { changedEnvironment, exists, findProgram } from "../system";
import { explainFailure, folderMissing, verbOf } from "./failures";
import { endHelpersOnAbort } from "./helpers";
import { withoutOtherCheckouts } from "./other-checkouts";
import { defaultGitProgram } from "./program";

export interface GitOptions {
  /** The exit codes that are answers rather than failures. Default: 0. */
  expect?: readonly number[];
  input?: string | Buffer;
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** Default: ten minutes. `null` is for work of any length that the user can cancel. */
  timeoutMs?: number | null;
  /** Takes standard output as a stream, so that large output is never held in memory. */
  consume?: (stdout: Readable) => Promise<void>;
  onStderr?: (text: string) => void;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

export interface GitCall {
  args: readonly string[];
  cwd: string;
  milliseconds: number;
  exitCode: number | null;
}

export interface GitSetup {
  gitPath?: string;
  onGitCall?: (call: GitCall) => void;
}

const DEFAULT_TIMEOUT_MS = 600_000;

const FIXED_VARIABLES = {
  // Failures are told apart by git's English messages.
  LANGUAGE: "en",
  GIT_TERMINAL_PROMPT: "0",
};

/** The user's `git gc` locks each ref in turn, and git would wait only a tenth of a second for it. */
const REF_WRITERS = new Set(["branch", "reset", "symbolic-ref", "update-ref"]);
const LOCK_PATIENCE = [
  "core.filesRefLockTimeout",
  "core.packedRefsTimeout",
  "reftable.lockTimeout",
].map((setting) => `${setting}=5000`);

/** Their hooks are the user's commands, which often install or test. */
const HOOK_RUNNERS =
  /^(am|checkout|cherry-pick|commit|hook|merge|post-checkout|push|rebase|switch)$/;

const REMOTE_USERS = /^(clone|fetch|ls-remote|push|submodule)$/;

/** Runs git in one folder. The only user of simple-git, and the one place that handles its traps. */
export class Git {
  constructor(
    private readonly setup: GitSetup,
    readonly cwd: string,
    private readonly env: Record<string, string> = {},
  ) {}

  /** Git in the checkout whose top is `path`. Without its `.git` link, no parent answers for it. */
  inCheckout(path: string): Git {
    return new Git(this.setup, path, { GIT_CEILING_DIRECTORIES: dirname(path) });
  }

  /** Git for a git folder itself, with no working files. */
  inGitDir(gitDir: string): Git {
    return new Git(this.setup, gitDir, { GIT_DIR: gitDir });
  }

  withEnv(env: Record<string, string>): Git {
    return new Git(this.setup, this.cwd, { ...this.env, ...env });
  }

  /** Standard output without its last line break. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).stdout.toString().replace(/\n$/, "");
  }

  async lines(args: readonly string[], options?: GitOptions): Promise<string[]> {
    const text = await this.text(args, options);
    return text === "" ? [] : text.split("\n");
  }

  /** The NUL-terminated fields of a `-z` format. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.run(args, options)).stdout.toString().split("\0").slice(0, -1);
  }

  async run(args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
    if (!exists(this.cwd)) throw folderMissing(this.cwd);
    if (args.some((arg) => arg.includes("\0"))) {
      throw invalid("invalid_text", t("Git cannot take text with a NUL character in it."));
    }
    if (options.signal?.aborted) throw cancelled();

    const { timeoutMs = DEFAULT_TIMEOUT_MS, expect = [0] } = options;
    const stopper = new AbortController();
    const cancel = (): void => stopper.abort(cancelled());
    const timeOut = (): void =>
      stopper.abort(failed("git_timeout", t("git {0} took too long.", args.join(" "))));
    const timer = timeoutMs === null ? undefined : setTimeout(timeOut, timeoutMs);
    options.signal?.addEventListener("abort", cancel);

    const started = performance.now();
    let result: GitResult | undefined;
    try {
      result = await this.spawn(args, options, stopper.signal);
    } catch (error) {
      if (!/spawn (E2BIG|ENAMETOOLONG)/.test(String(error))) throw error;
      throw invalid("text_too_long", t("The text is longer than a command can take."));
    } finally {
      clearTimeout(timer);
      options.signal?.removeEventListener("abort", cancel);
      const milliseconds = performance.now() - started;
      const exitCode = result?.exitCode ?? null;
      this.setup.onGitCall?.({ args, cwd: this.cwd, milliseconds, exitCode });
    }
    stopper.signal.throwIfAborted();
    if (!expect.includes(result.exitCode)) throw explainFailure(args, this.cwd, result);
    return result;
  }

  private async spawn(
    args: readonly string[],
    { input = "", env: extraEnv, consume, onStderr }: GitOptions,
    abort: AbortSignal,
  ): Promise<GitResult> {
    const verb = verbOf(args);
    const apart = HOOK_RUNNERS.test(verb) ? withoutOtherCheckouts(this.cwd) : {};
    const env = changedEnvironment({ ...apart, ...FIXED_VARIABLES, ...this.env, ...extraEnv });
    const program = this.setup.gitPath ?? defaultGitProgram();
    const output: Record<"stdout" | "stderr", Buffer[]> = { stdout: [], stderr: [] };
    let exitCode = -1;
    let consumed: Promise<void> | undefined;
    const helpers =
      HOOK_RUNNERS.test(verb) || REMOTE_USERS.test(verb) ? endHelpersOnAbort(abort) : null;
    const running = simpleGit({
      baseDir: this.cwd,
      // It stays the same git, even if that lies in a folder that has left the PATH.
      binary: ("PATH" in apart && findProgram(program)) || program,
      abort,
      config: REF_WRITERS.has(verb) ? LOCK_PATIENCE : [],
      // A hook's background job can hold the pipes open long after git has ended.
      completion: { onClose: true, onExit: 250 },
      input: () => (typeof input === "string" ? Buffer.from(input) : input),
      // The arguments are ours and the environment is the user's own; the guards refuse both.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: {
        allowAbbreviatedOptions: true,
        allowUnsafeConfigEnvCount: true,
        allowUnsafeConfigRename: true,
        allowUnsafeCustomBinary: true,
        allowUnsafePack: true,
        allowUnsafeTemplateDir: true,
      },
      // simple-git takes a silent failure for success, so the caller judges the exit code.
      errors: (_error, result) => {
        if (Number.isInteger(result.exitCode)) exitCode = result.exitCode;
        output.stderr = result.stdErr;
        return undefined;
      },
    })
      .env(env)
      .outputHandler((_command, stdout, stderr) => {
        helpers?.identify(stdout);
        // simple-git waits 50 ms more for a command that printed nothing.
        stderr.once("end", () => stderr.emit("data", Buffer.alloc(0)));
        if (onStderr) {
          const decoder = new TextDecoder();
          stderr.on("data", (chunk: Buffer) => onStderr(decoder.decode(chunk, { stream: true })));
        }
        // It would also decode the output, which damages binary data.
        stdout.removeAllListeners("data");
        if (consume && stdout instanceof Readable) {
          consumed = consume(stdout);
          consumed.catch(() => stdout.destroy());
        } else {
          stdout.on("data", (chunk: Buffer) => output.stdout.push(chunk));
        }
      })
      .raw([...args]);
    await Promise.resolve(running).finally(helpers?.finish);
    // On a busy machine the 250 ms can pass before the pipes are read. Two turns include a read.
    await nextTurn();
    await nextTurn();
    await consumed;
    const stderr = Buffer.concat(output.stderr).toString();
    return { exitCode, stdout: Buffer.concat(output.stdout), stderr };
  }
}
