import { dirname } from "node:path";
import { Readable } from "node:stream";
import { simpleGit } from "simple-git";
import { userEnvironment } from "../shared/environment";
import { cancelled, failed } from "../shared/errors";
import { exists } from "../shared/files";
import { t } from "../shared/text";
import { explainFailure } from "./failures";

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
    if (!exists(this.cwd)) {
      throw failed("folder_missing", t("The folder {0} does not exist.", this.cwd));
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
    const env = { ...userEnvironment(), ...FIXED_VARIABLES, ...this.env, ...extraEnv };
    let result: GitResult | undefined;
    let consumed: Promise<void> | undefined;
    await simpleGit({
      baseDir: this.cwd,
      binary: this.setup.gitPath ?? "git",
      abort,
      // A hook's background job can hold the pipes open long after git has ended.
      completion: { onClose: true, onExit: 250 },
      input: () => (typeof input === "string" ? Buffer.from(input) : input),
      // The arguments are ours and the environment is the user's own; the guards refuse both.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: {
        allowAbbreviatedOptions: true,
        allowUnsafeConfigEnvCount: true,
        allowUnsafeCustomBinary: true,
        allowUnsafePack: true,
      },
      // simple-git takes a silent failure for success and decodes binary output, so take both raw.
      errors: (_error, { exitCode, stdOut, stdErr }) => {
        result = {
          exitCode: Number.isInteger(exitCode) ? exitCode : -1,
          stdout: Buffer.concat(stdOut.splice(0)),
          stderr: Buffer.concat(stdErr).toString(),
        };
        return undefined;
      },
    })
      .env(env)
      .outputHandler((_command, stdout, stderr) => {
        // simple-git waits 50 ms more for a command that printed nothing.
        stderr.once("end", () => stderr.emit("data", Buffer.alloc(0)));
        if (onStderr) {
          const decoder = new TextDecoder();
          stderr.on("data", (chunk: Buffer) => onStderr(decoder.decode(chunk, { stream: true })));
        }
        if (consume && stdout instanceof Readable) {
          consumed = consume(stdout.removeAllListeners("data"));
          consumed.catch(() => stdout.destroy());
        }
      })
      .raw([...args]);
    await consumed;
    if (!result) throw cancelled();
    return result;
  }
}
