import ignore from "ignore";
import picomatch from "picomatch";
import { readUserText, repositoryFile } from "../config";

export const INCLUDE_FILE = ".worktreeinclude";

/** Paths are relative, with forward slashes; a folder's ends in one. */
export interface PathPatterns {
  matches(path: string): boolean;
  /** Whether anything in this folder could match. */
  reach(folder: string): boolean;
  /** Whether a pattern spells out the path's last part, and leads there. */
  name(path: string): boolean;
}

/** One part of a pattern, between slashes. */
interface Step {
  text: string;
  matches(name: string): boolean;
}

export function readIncludeFile(mainPath: string): string[] {
  const lines = (readUserText(repositoryFile(mainPath, INCLUDE_FILE)) ?? "").split(/\r\n?|\n/);
  return lines.filter((line) => line.trim() !== "" && !line.startsWith("#"));
}

/** As gitignore patterns, `./.env`, `certs\*.pem` and an indented line match nothing. Adds what they stand for. */
export function withPathSpellings(patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    const asPath = pattern
      .trimStart()
      .replace(/\\(?=[^ #![\]])/g, "/")
      .replace(/^(!?)\.\//, "$1/");
    return asPath === pattern ? [pattern] : [pattern, asPath];
  });
}

export function gitignoreMatcher(patterns: readonly string[]): (path: string) => boolean {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(patterns.map(composed));
  return (path) => rules.ignores(composed(path));
}

/** `patterns` are in gitignore syntax, and `globs` in VS Code's. */
export function compilePatterns(
  patterns: readonly string[],
  globs: readonly string[],
): PathPatterns {
  const matchesPattern = gitignoreMatcher(patterns);
  const matchesGlob = picomatch(
    globs.map(composed).flatMap((glob) => [glob, `${glob.replace(/\/$/, "")}/**`]),
    { dot: true },
  );
  const routes = [
    ...patterns.filter((pattern) => !pattern.startsWith("!")).map(routeOfPattern),
    ...globs.map(routeOfGlob),
  ].map((route) => route.map((text) => ({ text, matches: gitignoreMatcher([`/${text}`]) })));
  return {
    matches: (path) => matchesPattern(path) || matchesGlob(composed(path).replace(/\/$/, "")),
    reach: (folder) => routes.some((route) => leadsInto(route, partsOf(folder))),
    name: (path) => {
      const parts = partsOf(path);
      return routes.some(
        (route) => route.some(({ text }) => text === parts.at(-1)) && leadsInto(route, parts),
      );
    },
  };
}

/** A pattern with no slash before its end matches at any depth. */
function routeOfPattern(pattern: string): string[] {
  const trimmed = pattern.trimEnd();
  return trimmed.slice(0, -1).includes("/") ? partsOf(trimmed) : ["**", ...partsOf(trimmed)];
}

/** From the first choice in braces on, a glob may lead anywhere. */
function routeOfGlob(glob: string): string[] {
  return partsOf(glob.replace(/[^/]*\{.*/s, "**"));
}

function leadsInto(route: readonly Step[], folder: readonly string[]): boolean {
  for (const [index, part] of folder.entries()) {
    const step = route[index];
    if (step === undefined || step.text === "**") return true;
    if (!step.matches(part)) return false;
  }
  return true;
}

function partsOf(path: string): string[] {
  return composed(path).split("/").filter(Boolean);
}

/** macOS spells an accent as a character of its own, in names and in what is pasted from them. */
function composed(text: string): string {
  return text.normalize("NFC");
}
