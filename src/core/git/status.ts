import type { Git } from "./runner";
import { unreadableFolders } from "./unreadable";

export interface StatusEntry {
  kind: "changed" | "conflicted" | "untracked" | "ignored" | "unreadable";
  /** Relative to the top, with forward slashes. A whole folder ends in a slash. */
  path: string;
  /** Git's two letters, for the index and the working file; "." is unchanged. */
  states: string;
  renamedFrom: string | null;
  submodule: boolean;
}

export interface StatusOptions {
  /** Adds what the ignore rules match, without walking an ignored folder. */
  ignored?: boolean;
  /** Adds the folders that git may not open, which may hold anything. */
  unreadable?: boolean;
  /** Only these paths, taken literally. */
  paths?: readonly string[];
  signal?: AbortSignal;
}

/** Takes no lock, and no user setting hides a file or a submodule's edit from it. */
export async function readStatus(git: Git, options: StatusOptions = {}): Promise<StatusEntry[]> {
  const args = [
    ...["--no-optional-locks", "--literal-pathspecs", "-c", "status.showUntrackedFiles=normal"],
    ...["status", "--porcelain=v2", "-z", "--untracked-files=all", "--ignore-submodules=none"],
    ...(options.ignored ? ["--ignored=matching"] : []),
    ...(options.paths ? ["--", ...options.paths] : []),
  ];
  const { stdout, stderr } = await git.run(args, { signal: options.signal });
  const closed = (options.unreadable ? unreadableFolders(stderr) : []).map((path): StatusEntry => ({
    kind: "unreadable",
    path,
    states: "??",
    renamedFrom: null,
    submodule: false,
  }));
  return [...parseStatus(stdout.toString().split("\0")), ...closed];
}

export function conflictedPaths(status: readonly StatusEntry[]): string[] {
  return status.filter(({ kind }) => kind === "conflicted").map(({ path }) => path);
}

/** How many space-separated columns come before the path, by line type. */
const COLUMNS: Record<string, number> = { "1": 8, "2": 9, u: 10, "?": 1, "!": 1 };
const KINDS: Record<string, StatusEntry["kind"]> = {
  u: "conflicted",
  "?": "untracked",
  "!": "ignored",
};

function parseStatus(fields: readonly string[]): StatusEntry[] {
  const entries: StatusEntry[] = [];
  for (let index = 0; index < fields.length; index++) {
    const parts = (fields[index] ?? "").split(" ");
    const [type = "", states = "", submodule = ""] = parts;
    const columns = COLUMNS[type];
    if (columns === undefined) continue;
    entries.push({
      kind: KINDS[type] ?? "changed",
      path: parts.slice(columns).join(" "),
      states: columns > 1 ? states : type + type,
      renamedFrom: type === "2" ? (fields[++index] ?? null) : null,
      submodule: columns > 1 && submodule.startsWith("S"),
    });
  }
  return entries;
}
