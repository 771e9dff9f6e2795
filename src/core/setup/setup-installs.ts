import { join, posix } from "node:path";
import { PACKAGE_MANAGERS } from "../config";
import { exists } from "../system";

/** A setup command that installs from lock files, perhaps among other things. */
export interface SetupInstall {
  command: string;
  /** From the checkout's top. */
  locks: string[];
  /** The command without whatever else it does. Null if that cannot be told apart. */
  alone: string | null;
}

// Cargo and Go are left out: their builds fetch what is missing.
const INSTALL =
  /^(?:(npm|pnpm|bun|yarn|poetry|composer|bundle) (?:ci|clean-install|i|install)|(uv) sync)(?: |$)|^(yarn|bundle)$/;
/** Any other option's value is taken for a word of the command, which then is no install. */
const OPTION = / (?:--filter|-F|--workspace) \S+| -\S+/g;
const GLOBAL = / (-g|--global)( |$)/;
const PIP_INSTALL = /^(?:pip3?|uv pip) install\b.* (?:-r|--requirement) (\S+)/;
const FOLDER_OPTION =
  / (?:--prefix|--dir|-C|--cwd|--directory|--project|--working-dir)[ =]("[^"]*"|'[^']*'|\S+)/;
const PREAMBLE = /^(then |else )?(\w+=\S* |env |corepack |npx (-y |--yes )?|\S*py\S* -m )*(\S*\/)?/;
/** Only prepares the shell for what follows. */
const PREPARES =
  /^(cd|export|set|nvm use|fnm use|corepack enable)( |$)|^(source|\.) \S*(activate|nvm\.sh)["']?$/;
/** With these, leaving a call out could change what the others do. */
const ENTANGLED = /[<{]|(?<!>)&|^(if|for|while|case|source|pushd|eval|\.) |^\w+=\S* $/;

/** The setup commands that install packages in the checkout at `top`, in order. */
export function findSetupInstalls(top: string, commands: readonly string[]): SetupInstall[] {
  return commands.map((command) => readInstall(top, command)).filter((it) => it.locks.length > 0);
}

function readInstall(top: string, command: string): SetupInstall {
  const [locks, needed, others]: [string[], string[], string[]] = [[], [], []];
  const outer: string[] = [];
  let folder = ".";
  for (const part of command.split(/&&|\|\||[;\n]|([()])/) as (string | undefined)[]) {
    const call = part?.trim();
    if (call === "(") outer.push(folder);
    else if (call === ")") folder = outer.pop() ?? folder;
    else if (call) {
      if (call.startsWith("cd ")) folder = posix.join(folder, unquoted(call.slice(3).trim()));
      const found = locksOf(top, folder, call.replace(/\s+/g, " ").replace(PREAMBLE, ""));
      locks.push(...found);
      (found.length > 0 || PREPARES.test(call) ? needed : others).push(call);
    }
  }
  // A separator between quotes is no separator.
  const isTorn = [...needed, ...others].some((call) =>
    /["']/.test(call.replace(/"[^"]*"|'[^']*'/g, "")),
  );
  const isEntangled =
    isTorn || /[|()`]/.test(command) || others.some((it) => ENTANGLED.test(`${it} `));
  const alone = others.length === 0 ? command : isEntangled ? null : needed.join(" && ");
  return { command, locks: [...new Set(locks)], alone };
}

/** A workspace's member installs from the lock file at the workspace's top. */
function locksOf(top: string, from: string, call: string): string[] {
  const requirements = PIP_INSTALL.exec(call)?.[1];
  const words = call.replace(FOLDER_OPTION, "").replace(OPTION, "");
  const program = GLOBAL.test(call) ? null : INSTALL.exec(words)?.slice(1).find(Boolean);
  const names = requirements
    ? [unquoted(requirements)]
    : PACKAGE_MANAGERS.filter(({ install }) => install.split(" ")[0] === program)
        .flatMap(({ files }) => files)
        .filter((name) => !name.startsWith("."));
  let folder = posix.join(from, unquoted(FOLDER_OPTION.exec(call)?.[1] ?? "."));
  if (folder.startsWith("..") || !exists(join(top, folder))) return [];
  for (;;) {
    const found = names.map((it) => posix.join(folder, it)).filter((it) => exists(join(top, it)));
    if (found.length > 0 || posix.dirname(folder) === folder) return found;
    folder = posix.dirname(folder);
  }
}

function unquoted(word: string): string {
  return word.replace(/^(["'])(.*)\1$/, "$2");
}
