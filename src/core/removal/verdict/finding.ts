import { t } from "../../shared";

/** All that removing a worktree would lose or disturb. */
export interface Verdict {
  /** No option overrides these. */
  blocks: Finding[];
  /** These need a discard. */
  at_risk: Finding[];
  /** These stop only a removal that nobody asked for. */
  noted: Finding[];
  integrated: boolean;
}

export interface Finding {
  kind: FindingKind;
  message: string;
  /** From the worktree's top if inside it, otherwise absolute. A folder ends in a slash. */
  paths: string[];
  /** What has no path: commits, processes, settings. */
  items: string[];
}

export type FindingKind = BlockKind | RiskKind | NoteKind;
type BlockKind = "main_checkout" | "locked" | "in_use" | "nested_worktree" | "check_failed";
type NoteKind =
  "dependents" | "build_output" | "package_edits" | "unmerged" | "folder_missing" | "window";
type RiskKind =
  | FileRisk
  | "commits"
  | "operation"
  | "own_refs"
  | "own_config"
  | "hooks"
  | "comments"
  | "unsaved"
  | "window_silent"
  | "process";

export type FileRisk =
  "changed" | "untracked" | "hidden" | "ignored" | "unreadable" | "nested_repository" | "submodule";

export function finding(
  kind: FindingKind,
  message: string,
  { paths = [], items = [] }: Partial<Pick<Finding, "paths" | "items">> = {},
): Finding {
  return { kind, message, paths, items };
}

/** What these risks come down to. A program that runs there is no work of the user's. */
export function concernOf(risks: readonly Finding[]): "work" | "use" | "folder" {
  const kinds = risks.map(({ kind }) => kind).filter((kind) => kind !== "folder_missing");
  if (kinds.length === 0) return "folder";
  return kinds.every((kind) => kind === "process" || kind === "window_silent") ? "use" : "work";
}

/** No finding for no paths. */
export function pathFindings(
  kind: keyof typeof PATH_MESSAGES,
  paths: readonly string[],
): Finding[] {
  const unique = [...new Set(paths)].sort();
  if (unique.length === 0) return [];
  return [finding(kind, PATH_MESSAGES[kind](unique.length), { paths: unique })];
}

const PATH_MESSAGES = {
  changed: (count: number): string =>
    count === 1
      ? t("1 file has uncommitted changes.")
      : t("{0} files have uncommitted changes.", count),
  untracked: (count: number): string =>
    count === 1 ? t("1 new file is not committed.") : t("{0} new files are not committed.", count),
  hidden: (count: number): string =>
    count === 1
      ? t("1 file has changes that git status does not show.")
      : t("{0} files have changes that git status does not show.", count),
  ignored: (count: number): string =>
    count === 1
      ? t("1 ignored file or folder exists nowhere else.")
      : t("{0} ignored files or folders exist nowhere else.", count),
  unreadable: (count: number): string =>
    count === 1
      ? t("You have no permission to read 1 folder, so it may hold work.")
      : t("You have no permission to read {0} folders, so they may hold work.", count),
  nested_repository: (count: number): string =>
    count === 1
      ? t("Another git repository is inside.")
      : t("{0} other git repositories are inside.", count),
  submodule: (): string => t("Work inside a submodule exists nowhere else."),
  unsaved: (count: number): string =>
    count === 1
      ? t("1 editor has unsaved changes.")
      : t("{0} editors have unsaved changes.", count),
  build_output: (): string => t("Ignored build output and logs go with it."),
  package_edits: (): string => t("Files were changed or added among installed packages."),
};

/** The findings that hold something which `approved` does not. */
export function beyondApproval(found: readonly Finding[], approved: readonly Finding[]): Finding[] {
  // A file that was staged in the meantime is still the same file.
  const paths = new Set(approved.flatMap((it) => (it.kind === "unsaved" ? [] : it.paths)));
  return found.filter(({ kind, paths: foundPaths, items }) => {
    const sameKind = approved.filter((it) => it.kind === kind);
    const knownPaths = kind === "unsaved" ? new Set(sameKind.flatMap((it) => it.paths)) : paths;
    const knownItems = new Set(sameKind.flatMap((it) => it.items));
    if (foundPaths.length + items.length === 0) return sameKind.length === 0;
    return foundPaths.some((it) => !knownPaths.has(it)) || items.some((it) => !knownItems.has(it));
  });
}
