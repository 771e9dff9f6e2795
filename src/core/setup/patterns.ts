import ignore from "ignore";
import picomatch from "picomatch";
import { readUserText, repositoryFile } from "../config/settings-file";

export const INCLUDE_FILE = ".worktreeinclude";

/** Paths are relative, with forward slashes; a folder's ends in one. */
export interface PathPatterns {
  matches(path: string): boolean;
  /** Whether anything in this folder could match. */
  reach(folder: string): boolean;
  /** Whether a pattern spells out the path's last part, and leads there. */
  name(path: string): boolean;
}

export function readIncludeFile(mainPath: string): string[] {
  const lines = (readUserText(repositoryFile(mainPath, INCLUDE_FILE)) ?? "").split(/\r\n?|\n/);
  return lines.filter((line) => line.trim() !== "" && !line.startsWith("#"));
}

export function gitignoreMatcher(patterns: readonly string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns);
  return (path) => rules.ignores(path);
}

/** `patterns` are in gitignore syntax, and `globs` in VS Code's. */
export function compilePatterns(
  patterns: readonly string[],
  globs: readonly string[],
): PathPatterns {
  const matchesPattern = gitignoreMatcher(patterns);
  const matchesGlob = picomatch(
    globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]),
    { dot: true },
  );
  const routes = [
    ...patterns.filter((pattern) => !pattern.startsWith("!")).map(routeOfPattern),
    ...globs.map((glob) => (/\{[^}]*\//.test(glob) ? ["**"] : partsOf(glob))),
  ];
  return {
    matches: (path) => matchesPattern(path) || matchesGlob(path.replace(/\/$/, "")),
    reach: (folder) => routes.some((route) => leadsInto(route, partsOf(folder))),
    name: (path) => {
      const parts = partsOf(path);
      return routes.some(
        (route) => route.includes(String(parts.at(-1))) && leadsInto(route, parts),
      );
    },
  };
}

/** A pattern with no slash before its end matches at any depth. */
function routeOfPattern(pattern: string): string[] {
  const trimmed = pattern.trimEnd();
  return trimmed.slice(0, -1).includes("/") ? partsOf(trimmed) : ["**", ...partsOf(trimmed)];
}

function leadsInto(route: readonly string[], folder: readonly string[]): boolean {
  for (const [index, part] of folder.entries()) {
    const step = route[index];
    if (step === undefined || step === "**") return true;
    if (step !== part && !picomatch.isMatch(part, step, { dot: true })) return false;
  }
  return true;
}

function partsOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}
