import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { shellWord } from "../shared";
import { repositoryFile } from "./settings-file";

// Cursor's entries are written as lines typed into one shell. Ours each start afresh at the top.

const PLAIN_CD = /^cd +(?:([\w./@+][\w./@+-]*)|"([\w./@+ -]+)")$/;
/** What a later entry can depend on. */
const LEAVES_STATE =
  /(^|[;&|\n] *)((source|\.|export|unset|set|alias|eval|umask|declare|function|pushd|popd|nvm|(conda|pyenv) +(activate|shell)|fnm +use) |\w+ *\(\)|\w+=("[^"]*"|'[^']*'|[^\s"'])* *($|[;&|\n])|\w+="?[$`])/;
/** What `/bin/sh` lacks where it is not bash. */
const BASH_ONLY = /\[\[|&>|<<<|<\(|\$RANDOM|\becho -e\b|\{[^{}\s]*,[^{}\s]*\}|\$\{\w+[/^,]| == /;
const OPENS_BLOCK = /(^|[; ])(then|do|else|\{)$/;
const CLOSES_BLOCK = /^(fi|done|else|elif|then|do|\})($|[; ])/;
const POWERSHELL = /\$env:|(^|[({|;] *)[A-Z][a-z]+-[A-Z]\w+/;

/** Cursor's list as setup commands. Entries stay apart, so that an install is still known as one. */
export function cursorSteps(given: readonly string[]): string[] {
  const windows = process.platform === "win32";
  const entries = given.map((it) => it.trim()).filter((it) => it !== "" && !/^#.*$/.test(it));
  const steps: string[] = [];
  let folder = ".";
  for (const [index, entry] of entries.entries()) {
    const [, bare, quoted] = PLAIN_CD.exec(windows ? entry.replaceAll("\\", "/") : entry) ?? [];
    const next = bare ?? quoted;
    if (next !== undefined && !next.startsWith("/")) folder = posix.join(folder, next, ".");
    else if (windows) steps.push(inFolder(folder, forWindows(entry)));
    else if (needsOwnShell(entries, index))
      return [...steps, inFolder(folder, `bash -c ${shellWord(asScript(entries.slice(index)))}`)];
    else steps.push(inFolder(folder, entry));
  }
  return steps;
}

/** A text in place of the list names a script: the main checkout's, never the worktree's. */
export function cursorScript(mainPath: string, given: string): string[] {
  const beside = posix.join(".cursor", given);
  const found = [beside, posix.normalize(given)].find((it) => existsSync(join(mainPath, it)));
  if (!found && /\s/.test(given)) return cursorSteps([given]);
  const script = found ?? beside;
  repositoryFile(mainPath, script);
  if (process.platform !== "win32")
    return [`"$ROOT_WORKTREE_PATH"/'${script.replaceAll("'", "'\\''")}'`];
  const path = `"${join("%ROOT_WORKTREE_PATH%", script)}"`;
  return [/\.ps1$/i.test(script) ? `powershell -NoProfile -File ${path}` : path];
}

/** The command, run in a folder below the top. Both `sh` and `cmd.exe` read this form. */
export function inFolder(folder: string, command: string): string {
  if (folder === ".") return command;
  return `cd ${/^[\w./@+-]+$/.test(folder) ? folder : `"${folder}"`} && ${command}`;
}

function needsOwnShell(entries: readonly string[], index: number): boolean {
  const entry = entries[index] ?? "";
  const matters = [LEAVES_STATE, BASH_ONLY, OPENS_BLOCK].some((it) => it.test(entry));
  return matters || (changesFolder(entry) && staysThere(entries, index));
}

function changesFolder(entry: string): boolean {
  return /(^|[;&|] *)cd /.test(entry);
}

/**
 * After `cd web && npm ci`, most authors go on from the top, as with `cd api && uv sync`. Those who
 * mean to stay show it by going back up later.
 */
function staysThere(entries: readonly string[], index: number): boolean {
  const entry = entries[index] ?? "";
  if (!/[;&|]/.test(entry) || LEAVES_STATE.test(entry)) return true;
  const goesBack = (it = ""): boolean => /^cd +"?(\.\.|-)/.test(it);
  return goesBack(entries.slice(index + 1).find(changesFolder));
}

/** One script, which stops at the first entry that fails. */
function asScript(entries: readonly string[]): string {
  return entries
    .map((entry, index) => {
      const next = entries[index + 1];
      const isPart =
        OPENS_BLOCK.test(entry) || CLOSES_BLOCK.test(entry) || /^if [^;]*$/.test(entry);
      const isOneCommand = !/[;#\n]|\|\||&$/.test(entry);
      let text = isPart || isOneCommand ? entry : `{ ${entry}\n}`;
      if (!isPart && changesFolder(entry) && !staysThere(entries, index)) text = `( ${text} )`;
      if (next === undefined) return text;
      return text + (OPENS_BLOCK.test(entry) || CLOSES_BLOCK.test(next) ? "\n" : " && ");
    })
    .join("");
}

function forWindows(entry: string): string {
  if (!POWERSHELL.test(entry)) return entry;
  return `powershell -NoProfile -Command "${entry.replaceAll('"', '\\"')}"`;
}
