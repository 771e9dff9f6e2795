import type { Command } from "commander";
import { resolve } from "node:path";
import { WorktreeManager } from "../core/manager";
import { invalid, printable, shellWord, type Controls, type WtaskError } from "../core/shared";
import { errorJson, reportError } from "./errors";
import { paint, printableLines, toJson } from "./format";
import { UserShell } from "./user-shell";

/** One run of the command: its repository, its output and its exit code. */
export class Session {
  exitCode = 0;
  /** Replaces the usual exit code of an error, for commands that pass on another program's. */
  failureExitCode: number | undefined;
  readonly shell = new UserShell();
  private command: Command | undefined;
  private manager: WorktreeManager | undefined;
  private linesBelow = 0;
  private readonly warned = new Set<string>();

  constructor(private readonly args: readonly string[]) {}

  /** Called once the arguments are parsed. */
  start(command: Command): void {
    this.command = command;
  }

  get json(): boolean {
    if (this.command) return this.options.json ?? false;
    // A bad call can fail before its options are parsed.
    const end = this.args.indexOf("--");
    return this.args.slice(0, end < 0 ? undefined : end).includes("--json");
  }

  get folder(): string {
    try {
      return resolve(this.options.C ?? ".");
    } catch {
      throw invalid("folder_missing", "The current folder no longer exists. Change to another.");
    }
  }

  private get options(): { json?: boolean; C?: string } {
    return this.command?.optsWithGlobals() ?? {};
  }

  get canPrompt(): boolean {
    return process.stdin.isTTY && process.stderr.isTTY && !this.json;
  }

  async open(folder = this.folder): Promise<WorktreeManager> {
    this.manager = await WorktreeManager.open(folder, {
      gitPath: process.env.WTASK_GIT,
      cliScript: __filename,
      onWarning: (message) => this.warn(message),
    });
    this.shell.ifStranded(this.manager.location.mainPath ?? this.manager.location.commonDir);
    return this.manager;
  }

  /** Progress and output go to standard error, and Ctrl+C cancels, so that the work can undo itself. */
  controls(): Controls {
    const stopper = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stopper.abort());
    return {
      signal: stopper.signal,
      onProgress: (message, wayOut) => this.note(wayOut ? `${message}\n${wayOut.hint}` : message),
      onOutput: (text) => process.stderr.write(text),
    };
  }

  /** The result: as JSON, or else as the text that `render` makes with the helpers in format.ts. */
  print(result: unknown, render: () => string): void {
    const text = this.json ? toJson(result) : render();
    if (text !== "") process.stdout.write(`${text}\n`);
  }

  printLine(result: unknown, line: string): void {
    this.print(result, () => printable(line));
  }

  /** Lines in a terminal that the next call replaces, and that any other message takes away. */
  showBelow(lines: readonly string[]): void {
    const shown = lines.slice(0, Math.max((process.stderr.rows || 24) - 1, 1));
    if (shown.length + this.linesBelow === 0) return;
    const erase = this.linesBelow > 0 ? `\x1b[${this.linesBelow}F\x1b[J` : "";
    // With wrapping off, each takes one row however wide its characters are.
    const text = shown.map((line) => `\x1b[?7l${printable(line)}\x1b[?7h\n`).join("");
    process.stderr.write(erase + text);
    this.linesBelow = shown.length;
  }

  note(message: string): void {
    this.showBelow([]);
    process.stderr.write(`${printableLines(message)}\n`);
  }

  warn(message: string): void {
    if (this.warned.has(message)) return;
    this.warned.add(message);
    this.showBelow([]);
    process.stderr.write(
      `${paint("yellow", "warning:", process.stderr)} ${printableLines(message)}\n`,
    );
  }

  /** Reports a problem that does not stop the command. */
  warnOf(problem: WtaskError | null): void {
    if (problem) this.warn([problem.message, problem.hint].filter(Boolean).join("\n"));
  }

  /** `beside` joins the error in the JSON document. */
  fail(error: WtaskError, beside: object = {}): void {
    reportError(error);
    this.print({ error: errorJson(error), ...beside }, () => "");
  }

  async confirm(question: string): Promise<boolean> {
    const { createInterface } = await import("node:readline/promises");
    const prompt = createInterface({ input: process.stdin, output: process.stderr });
    try {
      return /^y(es)?$/i.test((await prompt.question(`${question} [y/N] `)).trim());
    } catch (error) {
      // Ctrl+C and Ctrl+D leave the cursor behind the question.
      process.stderr.write("\n");
      throw error;
    } finally {
      prompt.close();
    }
  }

  finish(): void {
    const folder = this.shell.finish();
    if (folder) this.note(`To go on: cd ${shellWord(folder)}`);
    if (this.manager?.hasWritten && this.command?.name() !== "chores")
      this.manager.startDueChores();
  }
}
