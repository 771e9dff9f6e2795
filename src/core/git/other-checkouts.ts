import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import {
  canonical,
  foldersInstalledIn,
  isInside,
  isPythonEnvironment,
  samePath,
  userEnvironment,
  type EnvironmentChanges,
} from "../system";
import { readGitLink } from "./worktree-links";

const PACKAGE_FOLDER =
  /^(node_modules|\.?venv|vendor|\.bundle|\.direnv|\.pixi|\.tox|\.yarn|\.pnp\..*|__pypackages__)$/;
/** Says where code is loaded from or installed to, wherever in a checkout that is. */
const PACKAGE_VARIABLE =
  /^((npm|pnpm|yarn|uv|pip|pipenv|poetry|pdm|pixi|conda|bundler?|gem|cargo)_.*|composer.*|virtual_env|init_cwd|project_cwd|(python|node_|go|class)path|pythonhome|gobin|gowork|rubylib|perl5lib|node_options|rubyopt)$/i;
const WORKTREE_VARIABLE = /^WTASK_(NAME|ID|PATH|BRANCH|TASK_ID|PORT|TMP)$/;
/** Lists of options, in which a path is a word or the end of one. */
const OPTION_LISTS = new Set(["NODE_OPTIONS", "RUBYOPT"]);

/**
 * What to change in our environment for a process in the checkout at `top`, so that it neither
 * loads nor installs the packages of another checkout of the repository. Starts no process.
 */
export function withoutOtherCheckouts(top: string): EnvironmentChanges {
  const inherited = userEnvironment();
  const otherAt = findOtherCheckouts(top);
  const borrowed = activeEnvironments(inherited).filter((folder) =>
    foldersInstalledIn(folder).some((installed) => otherAt(installed)),
  );
  const leadsAway = (name: string, path: string): boolean => {
    if (!isAbsolute(path)) return false;
    if (borrowed.some((folder) => isInside(folder, path))) return true;
    const place = otherAt(path);
    return place !== null && holdsPackages(name, place, top);
  };
  const isOfOtherWorktree = otherAt(inherited.WTASK_PATH ?? "") && worktreeMatcher(inherited);

  const changes: EnvironmentChanges = {};
  for (const [name, value] of Object.entries(inherited)) {
    const entries = value.split(delimiter);
    const rest = OPTION_LISTS.has(name)
      ? withoutOptions(value, (path) => leadsAway(name, path))
      : entries.filter((entry) => !leadsAway(name, entry)).join(delimiter);
    if (rest !== value) changes[/^path$/i.test(name) ? "PATH" : name] = rest || null;
    else if (isOfOtherWorktree && isOfOtherWorktree(name, value)) changes[name] = null;
  }
  return changes;
}

interface Place {
  checkout: string;
  /** The way from its top. */
  steps: string[];
}

function holdsPackages(variable: string, { checkout, steps }: Place, ownTop: string): boolean {
  const isPackages = (step: string, index: number): boolean =>
    PACKAGE_FOLDER.test(step) || isPythonEnvironment(join(checkout, ...steps.slice(0, index + 1)));
  // A repository of dotfiles holds all of the user's tools.
  if (isInside(checkout, homedir())) return steps.slice(0, 1).some(isPackages);
  if (PACKAGE_VARIABLE.test(variable) || steps.some(isPackages)) return true;
  // A project's own scripts work on the checkout that they lie in.
  return /^path$/i.test(variable) && existsSync(join(ownTop, ...steps));
}

function activeEnvironments(variables: Record<string, string>): string[] {
  const { VIRTUAL_ENV, CONDA_PREFIX, CONDA_DEFAULT_ENV } = variables;
  return [VIRTUAL_ENV, CONDA_DEFAULT_ENV === "base" ? "" : CONDA_PREFIX].flatMap((it) => it || []);
}

function withoutOptions(options: string, leadsAway: (path: string) => boolean): string {
  return options.replace(
    /(?:--[\w-]+[= ]|-\w ?)(?:"([^"]+)"|(?:file:\/\/)?([^\s-]\S*))\s*/g,
    (option, quoted?: string, bare?: string) => (leadsAway(quoted ?? bare ?? "") ? "" : option),
  );
}

/** Knows a worktree's variables, and the configured ones by the id, folder or port in them. */
function worktreeMatcher(
  variables: Record<string, string>,
): (name: string, value: string) => boolean {
  const { WTASK_ID, WTASK_TMP, WTASK_PORT } = variables;
  const isPort = (word: string): boolean => {
    const offset = Number(word) - Number(WTASK_PORT || NaN);
    return offset >= 0 && offset < 10;
  };
  return (name, value) =>
    WORKTREE_VARIABLE.test(name) ||
    (!/^(path$|wtask_)/i.test(name) &&
      ([WTASK_ID, WTASK_TMP].some((part) => part && value.includes(part)) ||
        value.split(/\W/).some(isPort)));
}

/** Returns the function that places a path in another checkout of the same repository, or not. */
function findOtherCheckouts(top: string): (path: string) => Place | null {
  const repository = repositoryAt(top);
  const known = new Map<string, string | null>();
  const checkoutOf = (folder: string): string | null => {
    let checkout = known.get(folder);
    if (checkout !== undefined) return checkout;
    if (repository && samePath(repositoryAt(folder) ?? "", repository)) checkout = folder;
    else checkout = dirname(folder) === folder ? null : checkoutOf(dirname(folder));
    known.set(folder, checkout);
    return checkout;
  };
  return (given) => {
    if (!isAbsolute(given)) return null;
    const path = checkoutOf(resolve(given)) || !existsSync(given) ? given : canonical(given);
    const checkout = checkoutOf(resolve(path));
    if (!checkout || samePath(canonical(checkout), canonical(top))) return null;
    return { checkout, steps: relative(checkout, path).split(sep) };
  };
}

/** The common git folder of the checkout that has its top here. */
function repositoryAt(folder: string): string | null {
  if (!existsSync(join(folder, ".git"))) return null;
  try {
    const gitDir = readGitLink(folder) ?? join(folder, ".git");
    const link = join(gitDir, "commondir");
    const common = existsSync(link) ? readFileSync(link, "utf8").trimEnd() : "";
    return canonical(resolve(gitDir, common));
  } catch {
    // What we may not read is somebody else's.
    return null;
  }
}
