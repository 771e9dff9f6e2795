import type { Command } from "commander";
import { homedir } from "node:os";
import type { WorktreeManager } from "../core/manager";
import { readCall, type Call } from "./read-call";

type Open = () => Promise<WorktreeManager>;

const ON_REMOVED = ["restore", "delete-branch", "restore-branch", "empty"];

/** What can follow these words, and begins with what has been typed. */
export async function complete(
  program: Command,
  words: readonly string[],
  typed: string,
  openIn: (folder?: string) => Promise<WorktreeManager>,
): Promise<string[]> {
  // The shell passes the words as they were typed.
  const folder = words.includes("-C") ? words[words.indexOf("-C") + 1] : undefined;
  const open: Open = () => openIn(folder?.replace(/^~(?=$|\/)/, homedir));
  const call = readCall(program, words[0] === "help" ? words.slice(1) : words);
  const all = words.includes("--") ? [] : await candidatesFor(call, typed, open).catch(() => []);
  // A foreign folder can have any name, and a shell would put it on the command line as it is.
  return [...new Set(all)].filter(
    (word) => word.startsWith(typed) && /^[\p{L}\p{N}_./+@:=,-]+$/u.test(word),
  );
}

async function candidatesFor(call: Call, typed: string, open: Open): Promise<string[]> {
  const { command, operands, openOption } = call;
  if (openOption) {
    return openOption.argChoices ?? valuesOf(openOption.flags.replace(/.*<|>/g, ""), command, open);
  }
  const help = command.createHelp();
  if (typed.startsWith("-")) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((it) => it.name());

  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands.length] ?? (last?.variadic ? last : null);
  if (!argument || command.name() === "create") return [];
  return argument.argChoices ?? valuesOf(argument.name(), command, open);
}

/** `kind` is the word that the help shows for the value. */
async function valuesOf(kind: string, command: Command, open: Open): Promise<string[]> {
  if (kind === "id") return (await open()).tasks.list().map(({ id }) => String(id));
  if (["ref", "existing", "branch"].includes(kind)) {
    return (await (await open()).worktrees.startRefs()).map(({ name }) => name);
  }
  if (kind !== "name" && kind !== "other") return [];
  const removed = ON_REMOVED.includes(command.name());
  const worktrees = await (await open()).worktrees.list({ removed });
  return worktrees.filter(({ status }) => removed === (status === "removed")).map((it) => it.name);
}
