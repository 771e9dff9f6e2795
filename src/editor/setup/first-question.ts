import * as vscode from "vscode";
import type { SetupSuggestion } from "../../core/manager";
import { cancelled, t } from "../../core/shared";
import type { Project } from "../model/project";
import { inertLabel } from "../ui/inert-text";

const NAMED_FILES = 3;

/** In a repository with no configuration, asks once what new worktrees need. */
export async function askFirstQuestion(
  project: Project,
  hasIncludeSetting: boolean,
): Promise<void> {
  const { setup } = project.manager;
  const found = await setup.suggest();
  const suggestion = found && { ...found, include: hasIncludeSetting ? [] : found.include };
  const steps = suggestion ? suggestion.include.length + suggestion.setup.length : 0;
  if (!suggestion || steps === 0) return;

  const always = { label: t("Always"), description: t("in this clone") };
  const choose = { label: t("Choose…") };
  const no = { label: t("No"), description: t("and do not ask again") };
  const answer = await vscode.window.showQuickPick(
    steps > 1 ? [always, choose, no] : [always, no],
    {
      title: inertLabel(questionFor(suggestion)),
      placeHolder: t("This makes every new worktree ready to run"),
      ignoreFocusOut: true,
    },
  );
  if (!answer) throw cancelled();
  if (answer === choose) await setup.answerSuggestion(await chooseSteps(suggestion));
  else await setup.answerSuggestion(answer === always ? suggestion : { include: [], setup: [] });
}

function questionFor({ include, setup }: SetupSuggestion): string {
  const files =
    include.length > NAMED_FILES
      ? t("{0} .env files", include.length)
      : include.map(fileOf).join(", ");
  const commands = setup.join(", ");
  if (!commands) return t("Copy {0} into new worktrees?", files);
  return files
    ? t("Copy {0} and run {1} in new worktrees?", files, commands)
    : t("Run {0} in new worktrees?", commands);
}

async function chooseSteps({ include, setup }: SetupSuggestion): Promise<SetupSuggestion> {
  const items = [
    ...include.map((value) => ({
      label: inertLabel(t("Copy {0}", fileOf(value))),
      value,
      picked: true,
    })),
    ...setup.map((value) => ({ label: inertLabel(t("Run {0}", value)), value, picked: true })),
  ];
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: t("Choose what every new worktree gets"),
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!picked) throw cancelled();
  const chosen = new Set(picked.map(({ value }) => value));
  return {
    include: include.filter((it) => chosen.has(it)),
    setup: setup.filter((it) => chosen.has(it)),
  };
}

/** The path that an anchored, escaped pattern stands for. */
function fileOf(pattern: string): string {
  return pattern.slice(1).replace(/\\(.)/g, "$1");
}
