import * as z from "zod/mini";
import type { Repository } from "../repository";
import { t, toWtaskError } from "../shared";
import { cursorScript, cursorSteps } from "./cursor-setup";
import { anyText, folders, linkedPaths, type ConfigFile, type Layer } from "./definition";
import { readSettings, repositoryFile } from "./settings-file";

const claudeSchema = z.object({
  worktree: z.optional(
    z.object({
      baseRef: z.optional(z.enum(["fresh", "head"])),
      symlinkDirectories: z.optional(linkedPaths),
      sparsePaths: z.optional(folders),
    }),
  ),
});

const cursorSetup = z.optional(z.union([z.array(anyText), anyText.check(z.minLength(1))]));
const cursorSchema = z.object({
  "setup-worktree": cursorSetup,
  "setup-worktree-unix": cursorSetup,
  "setup-worktree-windows": cursorSetup,
});

const READERS: Record<string, (file: string, mainPath: string) => ConfigFile> = {
  ".claude/settings.json": readClaude,
  ".claude/settings.local.json": readClaude,
  ".cursor/worktrees.json": readCursor,
};

/** Other tools' worktree settings in our terms. A fault in their files does not stop our work. */
export function readOtherTools(repo: Repository): Layer[] {
  const mainPath = repo.primary.checkout?.path;
  if (!mainPath) return [];
  return Object.entries(READERS).flatMap(([name, read]) => {
    try {
      const file = repositoryFile(mainPath, name);
      const given = Object.entries<unknown>(read(file, mainPath)).filter(
        ([, it]) => it !== undefined,
      );
      return [{ file, settings: Object.fromEntries(given) }];
    } catch (error) {
      repo.warn(t("Another tool's settings are not used. {0}", toWtaskError(error).message));
      return [];
    }
  });
}

function readClaude(file: string): ConfigFile {
  const { baseRef, symlinkDirectories, sparsePaths } =
    readSettings(file, claudeSchema).worktree ?? {};
  return { base: baseRef, symlink: symlinkDirectories, sparse: sparsePaths };
}

function readCursor(file: string, mainPath: string): ConfigFile {
  const settings = readSettings(file, cursorSchema);
  const windows = process.platform === "win32";
  const setup =
    settings[windows ? "setup-worktree-windows" : "setup-worktree-unix"] ??
    settings["setup-worktree"];
  if (setup === undefined) return {};
  return { setup: typeof setup === "string" ? cursorScript(mainPath, setup) : cursorSteps(setup) };
}
