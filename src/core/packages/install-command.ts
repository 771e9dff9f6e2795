import { posix } from "node:path";

export type InstallTool = "npm" | "pnpm" | "yarn" | "uv";

/** A setup command that installs packages and does nothing else. */
export interface Install {
  tool: InstallTool;
  /** Where the lock file is, from the top of the checkout. The top itself is ".". */
  folder: string;
  /** The whole command, as configured. */
  line: string;
}

interface Grammar {
  verb: RegExp;
  folderOption: RegExp;
  /** Options that choose packages or output. Any other may put files where we do not look. */
  option: RegExp;
  optionWithValue: RegExp;
}

const GRAMMARS: Record<InstallTool, Grammar> = {
  npm: {
    verb: /^(ci|clean-install|install|i)$/,
    folderOption: /^(--prefix|-C)$/,
    option:
      /^(-s|--(silent|quiet|(prefer-)?offline|ignore-scripts|foreground-scripts|legacy-peer-deps|force|production|(no-)?(audit|fund|progress)(=false)?))$/,
    optionWithValue: /^--(omit|include|loglevel)$/,
  },
  pnpm: {
    verb: /^(install|i)$/,
    folderOption: /^(--dir|-C)$/,
    option:
      /^(-[rPD]|--(silent|(prefer-)?(offline|frozen-lockfile)|ignore-scripts|recursive|prod|dev|no-optional))$/,
    optionWithValue: /^--(reporter|loglevel)$/,
  },
  yarn: {
    verb: /^(install)?$/,
    folderOption: /^--cwd$/,
    option:
      /^(-s|--(silent|(frozen|pure)-lockfile|immutable|(prefer-)?offline|ignore-(scripts|engines|optional)|non-interactive|no-progress|production(=\w+)?))$/,
    optionWithValue: /^--network-timeout$/,
  },
  uv: {
    verb: /^sync$/,
    folderOption: /^--(directory|project)$/,
    option:
      /^(-q|--(quiet|frozen|locked|offline|dev|all-(extras|groups|packages)|no-(dev|progress|default-groups|install-(project|workspace))))$/,
    optionWithValue: /^--(extra|group|no-group|only-group|package)$/,
  },
};

/** Words in which the shell expands nothing. */
export const WORD = String.raw`(?:[\p{L}\p{N}_@+=:,./-]|'[^']*'|"[^"$\`\\%]*")+`.replace(
  "\\`",
  "`",
);
const LINE = new RegExp(`^(?:cd +(${WORD}) *&& *)?(${WORD}(?: +${WORD})*)$`, "u");

/** Null for any other command, and for an install that is joined to one. */
export function parseInstall(line: string): Install | null {
  const [, entered = ".", call] = LINE.exec(unwrapped(line)) ?? [];
  const [tool = "", ...words] = (call?.match(new RegExp(WORD, "gu")) ?? []).map(unquote);
  if (!isTool(tool)) return null;
  const grammar = GRAMMARS[tool];
  const folders = [unquote(entered)];
  const verbs: string[] = [];
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, name = word, joined] = /^(--[^=]+)=(.*)$/.exec(word) ?? [];
    if (grammar.option.test(word)) continue;
    if (grammar.folderOption.test(name)) folders.push(joined ?? words.shift() ?? "/");
    else if (!grammar.optionWithValue.test(name)) verbs.push(word);
    else if (joined === undefined) words.shift();
  }
  const folder = posix.join(...folders, ".").replace(/\/$/, "");
  const leaves = folders.some((it) => /^([/-]|\w:)/.test(it)) || /^\.\.(\/|$)/.test(folder);
  return grammar.verb.test(verbs.join(" ")) && !leaves ? { tool, folder, line } : null;
}

/** Without the brackets of a subshell. */
export function unwrapped(line: string): string {
  return line.trim().replace(/^\( *(.*?) *\)$/, "$1");
}

function isTool(word: string): word is InstallTool {
  return Object.hasOwn(GRAMMARS, word);
}

export function unquote(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"/g, "$1$2");
}
