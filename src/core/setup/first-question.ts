import type { Repository } from "../repository";
import { fileOfPattern, shellWord, t } from "../shared";
import { suggestIfQuick, type SetupSuggestion } from "./suggest";

const NAMED_FILES = 3;
const NAMED_COMMANDS = 2;

/** The one question, and a line for what else a Yes brings. */
export function describeSuggestion(
  _repo: Repository,
  { include, setup, serve = {}, env = {} }: SetupSuggestion,
): { question: string; more: string | null } {
  const files =
    include.length > NAMED_FILES
      ? t("{0} .env files", include.length)
      : include.map(fileOfPattern).join(", ");
  const areMany = setup.length > NAMED_COMMANDS;
  const commands = areMany ? t("{0} installs", setup.length) : setup.join(", ");
  const [servers, names] = [Object.values(serve).join(", "), Object.keys(env).join(", ")];
  const more = [
    areMany && t("The installs are {0}.", setup.join(", ")),
    servers && t("The app will start with {0}.", servers),
    names && t("Each worktree will get its own {0}.", names),
  ].filter(Boolean);
  return { question: questionFor(files, commands), more: more.join(" ") || null };
}

function questionFor(files: string, commands: string): string {
  if (files && commands) return t("Copy {0} and run {1} in new worktrees?", files, commands);
  if (files) return t("Copy {0} into new worktrees?", files);
  if (commands) return t("Run {0} in new worktrees?", commands);
  return t("Let new worktrees run the app on ports of their own?");
}

/** For a caller that cannot ask. "Created" alone would suggest that the project runs. */
export async function warnIfUnconfigured(repo: Repository, name: string): Promise<void> {
  // Only a remark rests on it.
  const found = await suggestIfQuick(repo).catch(() => null);
  const lacks = [
    found?.include.length && t("It lacks {0}.", found.include.map(fileOfPattern).join(", ")),
    found?.setup.length && t("Its packages are not installed ({0}).", found.setup.join(", ")),
  ].filter(Boolean);
  if (lacks.length === 0) return;
  const advice = t(
    "To set up this and later worktrees: wtask init && wtask setup {0}",
    shellWord(name),
  );
  repo.warn(
    [t("The worktree may not run, as no setup is configured."), ...lacks, advice].join(" "),
  );
}
