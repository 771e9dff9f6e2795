import { delimiter, join, resolve } from "node:path";
import { digest } from "../shared";
import { isInside, listIfPresent } from "../system";
import type { Environment, Job } from "./conditions";
import type { WriteTime } from "./copy";
import { textOf } from "./project";
import type { Script, Seal } from "./shelf";
import { Unfit } from "./unfit";
import type { ScriptRun } from "./watch-scripts";

/** An install's scripts, split into those that each checkout runs and those whose work is reused. */
export interface SortedScripts extends Pick<Seal, "scripts" | "variables"> {
  repeated: WriteTime[];
  reused: (WriteTime & { cwd: string })[];
  /** The packages that patch-package changes. Its patches are in the key, and it may run twice. */
  patched: string[];
  /** The optional packages that the install went on without. */
  failures: Pick<ScriptRun, "cwd" | "command" | "status">[];
}

const VARIABLE = /\benv(?:\.|\[["'])([A-Za-z_]\w*)|\$\{?([A-Z][A-Z\d_]+)/g;
const NAMES_PROJECT = /\b(INIT_CWD|PROJECT_CWD|npm_config_local_prefix|WTASK_\w+)\b/;
/** What a shell script does is not seen, so its text must tell. */
const LEAVES_PACKAGE = /\.\.\/\.\.|(^|[\s;&|(`])git\s/;
const OF_THE_SESSION = /^(npm_|(PATH|PWD|OLDPWD|SHLVL|_|TERM|COLORTERM|TMPDIR)$)/;

export function sortScripts(
  runs: readonly ScriptRun[],
  job: Job,
  ownVariables: readonly string[],
): SortedScripts {
  const sorted: SortedScripts = {
    scripts: [],
    variables: {},
    repeated: [],
    reused: [],
    patched: [],
    failures: [],
  };
  for (const run of runs) {
    const { shell, all } = run.own ? { shell: "", all: "" } : sourcesOf(run);
    const names = Array.from(all.matchAll(VARIABLE), ([, one, other]) => one ?? other ?? "");
    const dependsOnCheckout =
      run.own ||
      run.reads ||
      NAMES_PROJECT.test(all) ||
      LEAVES_PACKAGE.test(shell) ||
      names.some((name) => ownVariables.includes(name));
    if (run.status !== 0) {
      // In another checkout it might succeed.
      if (dependsOnCheckout) throw new Unfit(run.cwd);
      sorted.failures.push({ cwd: run.cwd, command: run.command, status: run.status });
    }
    if (dependsOnCheckout) {
      sorted.repeated.push(run);
      sorted.scripts.push(toScript(run, job));
      if (run.command.includes("patch-package")) sorted.patched.push(...patchedIn(run.cwd));
    } else {
      sorted.reused.push(run);
      for (const name of names.filter((it) => !OF_THE_SESSION.test(it)))
        sorted.variables[name] = digestOfVariable(job.environment, name);
    }
  }
  return sorted;
}

export function digestOfVariable(environment: Environment, name: string): string {
  return digest(JSON.stringify([environment[name]])).slice(0, 16);
}

/** The command, and the files of its own package that it names or loaded. */
function sourcesOf({ command, cwd, loaded }: ScriptRun): { shell: string; all: string } {
  const named = (command.match(/[\w./-]+/g) ?? []).map((word) => resolve(cwd, word));
  const files = [...new Set([...named, ...loaded])].filter((file) => isInside(cwd, file));
  const others = files.filter((file) => !loaded.includes(file));
  const withCommand = (paths: string[]): string => [command, ...paths.map(textOf)].join("\n");
  return { shell: withCommand(others), all: withCommand(files) };
}

function toScript({ cwd, command, early, env }: ScriptRun, { top, environment }: Job): Script {
  const { PATH = "", ...told } = env;
  const inherited = environment.PATH?.split(delimiter) ?? [];
  // Yarn adds a temporary folder too, which will be gone.
  const path = PATH.split(delimiter).filter(
    (it) => !inherited.includes(it) && (isInside(top, it) || it.endsWith("node-gyp-bin")),
  );
  const added = Object.entries(told).filter(([name, value]) => environment[name] !== value);
  return { cwd, command, early, path, env: Object.fromEntries(added) };
}

/** A patch is called `@scope+name+1.0.0.patch`, and `parent++name+1.0.0.patch` if it is nested. */
function patchedIn(folder: string): string[] {
  return listIfPresent(join(folder, "patches")).flatMap(
    (file) =>
      /(?:^|\+\+)((?:@[^+]+\+)?[^+]+)\+\d[^]*\.patch$/.exec(file)?.[1]?.replace("+", "/") ?? [],
  );
}
