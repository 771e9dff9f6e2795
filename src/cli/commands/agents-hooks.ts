import type { Command } from "commander";
import { appendFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import * as z from "zod/mini";
import { failed, invalid, printable, toWtaskError } from "../../core/shared";
import { exists } from "../../core/system";
import type { Session } from "../session";
import { claudeScript, variablesHere } from "../shell-variables";

const MAX_HOOK_INPUT_BYTES = 1_000_000;

export function addHookCommands(hook: Command, session: Session): void {
  hook
    .command("install")
    .description("add the hooks to .claude/settings.local.json")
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
      const worktree = await manager.workflows.createForHook(wanted, session.controls());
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
      await (await session.open(path)).workflows.removeForHook(path, session.controls());
    });

  hook
    .command("session")
    .description("the SessionStart hook: gives Claude Code's commands their worktree's variables")
    .action(async () => {
      const { wanted } = await readHookInput("cwd");
      const file = process.env.CLAUDE_ENV_FILE;
      // What this hook prints would go to the model.
      if (file) appendFileSync(file, await claudeScript(session, wanted), { mode: 0o600 });
    });

  hook
    .command("subagent")
    .description(
      "the hook that removes a subagent's unchanged worktree, and makes it again if needed",
    )
    .action(async () => {
      // Exit code 2 would hold the subagent back, and send it our error as an instruction.
      await followSubagent(session).catch((error: unknown) => {
        throw failed("hook_failed", toWtaskError(error).message);
      });
    });

  hook.command("variables <repository>", { hidden: true }).action(async (repository: string) => {
    process.stdout.write(await variablesHere(session, repository));
  });
}

const subagentEvent = z.object({
  agent_id: z.optional(z.string()),
  agent_transcript_path: z.optional(z.string()),
  background_tasks: z.optional(z.array(z.object({ id: z.string() }))),
  tool_input: z.optional(z.object({ to: z.optional(z.string()) })),
});

async function followSubagent(session: Session): Promise<void> {
  const { wanted, cwd, input } = await readHookInput("hook_event_name");
  const event = subagentEvent.parse(input);
  const id = wanted === "SubagentStop" ? event.agent_id : event.tool_input?.to;
  const folder = resolve(cwd ?? "");
  if (!id || !exists(folder)) return;
  // Most subagents have no worktree, and may be in no repository.
  if (wanted === "SubagentStop" && !folder.includes(`agent-${id}`)) return;
  process.chdir(tmpdir());
  const { workflows } = await session.open(folder);
  if (wanted !== "SubagentStop") return workflows.subagentResumes(id, session.controls());
  const background = event.background_tasks?.map((task) => task.id) ?? [];
  const subagent = { id, transcript: event.agent_transcript_path, background };
  await workflows.subagentStopped(subagent, session.controls());
}

async function readHookInput(
  key: string,
): Promise<{ wanted: string; cwd: string | undefined; input: unknown }> {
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
  return { wanted, cwd: typeof cwd === "string" ? cwd : undefined, input };
}
