import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { Option, type Command } from "commander";
import { WorktreeManager, type ImportReport } from "../../core/manager";
import { invalid } from "../../core/shared/errors";
import { exists } from "../../core/shared/files";
import { checkLength } from "../../core/shared/limits";
import { printable } from "../../core/shared/text";
import type { Session } from "../session";

// The ways in for other tools: the MCP server, Claude Code's hooks, and import.

/** dist/mcp.js, which is loaded only when needed so that the SDK slows no other command. */
interface McpBundle {
  serve(manager: WorktreeManager, owner: string | undefined, warnings: string[]): Promise<number>;
}

const MAX_HOOK_INPUT_BYTES = 1_000_000;

export function addConnectionCommands(program: Command, session: Session): void {
  program
    .command("mcp")
    .description("serve tasks and worktrees to an agent, over standard input and output")
    .addOption(new Option("--role <role>").choices(["lead", "teammate"]).default("lead"))
    .option("--owner <owner>", "the name under which a teammate claims tasks")
    .action(async ({ role, owner }: { role: string; owner?: string }) => {
      if (role === "teammate" ? !owner?.trim() : owner !== undefined) {
        throw invalid("bad_call", "--role teammate and --owner go together.");
      }
      checkLength("owner", owner);
      const warnings: string[] = [];
      const manager = await WorktreeManager.open(session.folder, {
        gitPath: process.env.WTASK_GIT,
        cliScript: __filename,
        onWarning: (message) => warnings.push(message),
      });
      process.chdir(tmpdir());
      const bundle = createRequire(__filename)("./mcp.js") as McpBundle;
      session.exitCode = await bundle.serve(manager, owner, warnings);
    });

  addHookCommands(program.command("hook").description("make Claude Code's worktrees"), session);

  program
    .command("import")
    .description("take over the tasks and history of the learn-claude-code harness")
    .action(async () => {
      const report = await (await session.open()).agents.importHarness();
      session.print(report, () => renderImport(report));
    });
}

function addHookCommands(hook: Command, session: Session): void {
  hook
    .command("install")
    .description("add the two hooks to .claude/settings.local.json")
    .option("--shared", "to .claude/settings.json instead, for a team that all has wtask")
    .action(async ({ shared }: { shared?: boolean }) => {
      const result = (await session.open()).agents.installClaudeHooks(shared ? "shared" : "own");
      session.print(result, () =>
        result.changed ? printable(`Added the hooks to ${result.file}`) : "Already installed.",
      );
    });

  hook
    .command("create")
    .description("the WorktreeCreate hook: reads its JSON, prints the path")
    .action(async () => {
      const { wanted, cwd } = await readHookInput("name");
      const manager = await session.open(cwd);
      const worktree = await manager.agents.createForHook(wanted, session.controls());
      session.print(worktree, () => worktree.path);
    });

  hook
    .command("remove")
    .description("the WorktreeRemove hook: reads its JSON, and never discards work")
    .action(async () => {
      const { wanted, cwd } = await readHookInput("worktree_path");
      const path = resolve(cwd ?? "", wanted);
      if (!exists(path)) return;
      process.chdir(tmpdir());
      await (await session.open(path)).agents.removeForHook(path, session.controls());
    });
}

async function readHookInput(key: string): Promise<{ wanted: string; cwd: string | undefined }> {
  const wrong = (cause: string): Error =>
    invalid("bad_hook_input", `The hook needs JSON with "${key}" on standard input; ${cause}.`);
  if (process.stdin.isTTY) throw wrong("Claude Code gives it that");
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_HOOK_INPUT_BYTES) throw wrong(`this is over ${MAX_HOOK_INPUT_BYTES} bytes`);
    chunks.push(chunk);
  }
  let input: Record<string, unknown> | null;
  try {
    input = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks))) as typeof input;
  } catch {
    throw wrong("this is not JSON");
  }
  const [wanted, cwd] = [input?.[key], input?.cwd];
  if (typeof wanted !== "string" || wanted === "") throw wrong("this has none");
  return { wanted, cwd: typeof cwd === "string" ? cwd : undefined };
}

function renderImport({ tasks, worktrees, events, skipped }: ImportReport): string {
  const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;
  return [
    tasks + worktrees + events === 0 && skipped.length === 0
      ? "There is nothing new in .tasks or .worktrees."
      : `Imported ${count(tasks, "task")}, ${count(worktrees, "worktree")} and ${count(events, "event")}.`,
    ...skipped.map(({ source, reason }) => printable(`Skipped in ${source}: ${reason}`)),
  ].join("\n");
}
