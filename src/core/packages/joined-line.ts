import { posix } from "node:path";
import { parseInstall, unquote, WORD, type Install } from "./install-command";

const TOKEN = /'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]|&&|\|\||[<>]&|[^]/g;
/** With these, what follows `&&` is no longer simply the next thing to run. */
const ENTANGLED = /^(\|\||[;&\n#`'"{}])$/;
const ENTERS = new RegExp(`^cd +(?![-/])(${WORD})$`, "u");
/** May change the shell for what follows, as may any call that does not start with a plain name. */
const CHANGES_SHELL =
  /^(?![\w./-]+( |$))|\$\{|\$\(\(|^(\.|source|cd|chdir|pushd|popd|export|set|unset|shopt|setopt|eval|exec|exit|return|command|builtin|time|alias|hash|trap|read|readonly|declare|typeset|let|printf|umask|ulimit|nvm|fnm|conda)( |$)/;

/**
 * Splits a line such as `npm ci && npm run build` into lines that do the same one after another,
 * with each install alone. It stays whole where that cannot be told.
 */
export function splitAtInstalls(line: string): string[] {
  if (process.platform === "win32" || parseInstall(line)) return [line];
  const lines = split(line.trim(), []);
  return lines.some(parseInstall) ? lines : [line];
}

/** The installs among these setup commands. */
export function installsIn(commands: readonly string[]): Install[] {
  return commands.flatMap(splitAtInstalls).flatMap((line) => parseInstall(line) ?? []);
}

function split(line: string, entered: readonly string[]): string[] {
  const folders = [...entered];
  const inFolder = (calls: string[]): string =>
    [...folders.map((it) => `cd ${it}`), ...calls].join(" && ");
  const calls = callsOf(line);
  if (!calls) return [inFolder([`(${line})`])];
  const lines: string[] = [];
  for (const [index, call] of calls.entries()) {
    const folder = ENTERS.exec(call)?.[1];
    const group = /^\(([^]*)\)$/.exec(call)?.[1];
    if (folder && index < calls.length - 1) folders.push(folder);
    else if (group) lines.push(...split(group.trim(), folders));
    else if (CHANGES_SHELL.test(call)) return [...lines, inFolder(calls.slice(index))];
    else {
      const short = `cd '${posix.join(...folders.map(unquote))}' && ${call}`;
      lines.push(folders.length > 1 && parseInstall(short) ? short : inFolder([call]));
    }
  }
  return lines;
}

/** Null unless the line is only calls with `&&` between them. */
function callsOf(line: string): string[] | null {
  const calls: string[] = [];
  let [call, depth] = ["", 0];
  for (const [token] of line.matchAll(TOKEN)) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (depth < 0 || ENTANGLED.test(token) || /^"[^]*(\$\(|`)/.test(token)) return null;
    if (token !== "&&" || depth > 0) call += token;
    else {
      calls.push(call.trim());
      call = "";
    }
  }
  calls.push(call.trim());
  return depth === 0 && !calls.includes("") && !line.includes("<<") ? calls : null;
}
