import * as z from "zod/mini";
import type { Worktree, WorktreeManager } from "../core/manager";
import { hasErrorCode, parseStored, shellWord, toWtaskError } from "../core/shared";
import {
  isInside,
  samePath,
  slashed,
  writeLauncher,
  type EnvironmentChanges,
} from "../core/system";
import type { Session } from "./session";

// How a worktree's variables reach shells that we did not start: the user's, and Claude Code's.

const value = z.nullable(z.string());
/** The shell keeps it in a variable that it does not export. */
const stateSchema = z.object({
  repository: z.string(),
  /** The worktree that the shell was in last. */
  top: z.string(),
  applied: z.array(z.object({ name: z.string(), before: value, after: value })),
});
type State = z.infer<typeof stateSchema>;

interface Update {
  changes: EnvironmentChanges;
  state: State | null;
}

/** Takes back what the last worktree changed, and applies what the shell's folder calls for. */
export async function followShell(session: Session, entered: boolean): Promise<Update> {
  const last = parseStored(stateSchema, process.env.WTASK_SHELL_STATE ?? null);
  delete process.env.WTASK_SHELL_STATE;
  const undone: EnvironmentChanges = {};
  for (const { name, before, after } of last?.applied ?? []) {
    // What the user has set since then is theirs.
    if ((process.env[name] ?? "") !== (after ?? "")) continue;
    undone[name] = before;
    if (before === null) Reflect.deleteProperty(process.env, name);
    else process.env[name] = before;
  }
  const outside = { changes: undone, state: last && { ...last, applied: [] } };
  try {
    const isBack = !entered && last && isInside(last.top, session.folder);
    // A mere `cd` takes nothing from a repository that the user has not entered.
    const found = await openCheckout(
      session,
      isBack ? last.top : session.folder,
      entered ? null : (last?.repository ?? ""),
    );
    if (!found)
      return entered
        ? { ...outside, changes: { ...undone, ...(await inherited(session)) } }
        : outside;
    const { manager, top } = found;
    const own = await manager.agents.prepareForShell(top);
    const applied = Object.entries(own).map(([name, after]) => ({
      name,
      before: process.env[name] ?? null,
      after,
    }));
    return {
      changes: { ...undone, ...own },
      state: { repository: manager.location.commonDir, top, applied },
    };
  } catch (error) {
    session.warn(`The worktree's variables are not set. ${toWtaskError(error).message}`);
    return outside;
  }
}

/** Unsets what a shell has from the worktree in whose window or shell it was started. */
async function inherited(session: Session): Promise<EnvironmentChanges> {
  if (!process.env.WTASK_PATH) return {};
  const { location, setup, worktrees } = await session.open();
  if (!location.currentPath || samePath(process.env.WTASK_PATH, location.currentPath)) return {};
  const kept = worktrees.environmentFor(location.currentPath);
  if (kept.WTASK_PATH) return {};
  const names = [
    ...Object.keys(setup.readConfig().env),
    ...Object.keys(process.env).filter((it) => !(it in kept)),
  ];
  return Object.fromEntries(names.map((name) => [name, null]));
}

/** The linked worktree at a folder. The main checkout keeps the ports that its own files give it. */
async function openCheckout(
  session: Session,
  folder: string,
  repository: string | null,
): Promise<{ manager: WorktreeManager; top: string } | null> {
  const manager = await session.open(folder).catch((error: unknown) => {
    if (repository === null) throw error;
    return null;
  });
  if (!manager) return null;
  const { commonDir, currentPath, mainPath } = manager.location;
  if (repository !== null && !samePath(commonDir, repository)) return null;
  return currentPath && !samePath(currentPath, mainPath ?? "")
    ? { manager, top: currentPath }
    : null;
}

export function scriptFor(shell: string, { changes, state }: Update): string {
  const own = { _wtask_state: JSON.stringify(state), _wtask_top: state?.top ?? "" };
  if (shell === "bash" || shell === "zsh")
    return (
      posixExports(changes) +
      Object.entries(own)
        .map(([name, text]) => `${name}=${shellWord(text)}\n`)
        .join("")
    );
  if (shell === "fish") {
    const quote = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;
    return [
      ...validNames(changes).map(([name, text]) =>
        text === null ? `set -eg ${name}` : `set -gx ${name} ${quote(text)}`,
      ),
      ...Object.entries(own).map(([name, text]) => `set -g ${name} ${quote(text)}`),
      "",
    ].join("\n");
  }
  const list = validNames(changes).map(([name, text]) => ({ name, value: text }));
  // PowerShell reads a program's output in the console's code page.
  return JSON.stringify({ changes: list, state: own._wtask_state, top: own._wtask_top }).replace(
    /[^ -~]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function posixExports(changes: EnvironmentChanges): string {
  return validNames(changes)
    .map(([name, text]) =>
      text === null ? `unset ${name}\n` : `export ${name}=${shellWord(text)}\n`,
    )
    .join("");
}

/** An inherited name can be anything, and these lines are given to `eval`. */
function validNames(changes: EnvironmentChanges): [string, string | null][] {
  return Object.entries(changes).filter(([name]) => /^[A-Za-z_]\w*$/.test(name));
}

/** Without shell integration, nothing else would say that the shell keeps the main checkout's ports. */
export function mentionVariables(
  session: Session,
  { setup }: WorktreeManager,
  { name, main }: Worktree,
): void {
  if (session.shell.isIntegrated || main || process.env.WTASK_NAME === name) return;
  try {
    if (Object.keys(setup.readConfig().env).length + setup.missingVariables().length === 0) return;
  } catch (error) {
    // A fault in the settings does not keep anybody out of a worktree.
    if (!hasErrorCode(error, "invalid_config")) throw error;
  }
  session.note(
    `To give this shell its ports and variables: eval "$(wtask env ${shellWord(name)})"`,
  );
}

/**
 * What Claude Code runs before each command. A subagent, or the EnterWorktree tool, works in another
 * folder without a new session, so outside the first one it asks each time.
 */
export async function claudeScript(session: Session, folder: string): Promise<string> {
  const manager = await session.open(folder);
  const { commonDir, currentPath, mainPath } = manager.location;
  const program = shellWord(slashed(`${writeLauncher(__filename)}/wtask`));
  const ask = `[ -d .git ] || eval "$(${program} hook variables ${shellWord(commonDir)})"`;
  if (!currentPath || samePath(currentPath, mainPath ?? "")) return `\n${ask}\n`;
  const exports = posixExports(await manager.agents.prepareForShell(currentPath));
  return `\ncase "$PWD/" in ${shellWord(`${slashed(currentPath)}/`)}*)\n${exports};;\n*) ${ask} ;;\nesac\n`;
}

export async function variablesHere(session: Session, repository: string): Promise<string> {
  const found = await openCheckout(session, session.folder, repository);
  return found ? posixExports(await found.manager.agents.prepareForShell(found.top)) : "";
}
