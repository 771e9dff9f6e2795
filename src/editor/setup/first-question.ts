import * as vscode from "vscode";
import type { SetupSuggestion } from "../../core/manager";
import { cancelled, fileOfPattern, t } from "../../core/shared";
import type { Project } from "../model/project";
import { inertLabel } from "../ui/inert-text";

/** In a repository with no configuration, asks once what new worktrees need. */
export async function askFirstQuestion(
  project: Project,
  hasIncludeSetting: boolean,
  options: { again?: boolean } = {},
): Promise<void> {
  const { setup } = project.manager;
  const found = await setup.suggest(options);
  const suggestion = found && { ...found, include: hasIncludeSetting ? [] : found.include };
  const steps = suggestion ? stepsOf(suggestion).length : 0;
  if (!suggestion || steps === 0) return;

  const { question, more } = setup.describeSuggestion(suggestion);
  const always = {
    label: t("Always"),
    description: t("in this clone"),
    detail: more ? inertLabel(more) : undefined,
  };
  const choose = { label: t("Choose…") };
  const no = { label: t("No"), description: t("and ask only if I run setup myself") };
  const answer = await vscode.window.showQuickPick(
    steps > 1 ? [always, choose, no] : [always, no],
    {
      title: inertLabel(question),
      placeHolder: t("This makes every new worktree ready to run"),
      ignoreFocusOut: true,
    },
  );
  if (!answer) throw cancelled();
  if (answer === choose) await setup.answerSuggestion(await chooseSteps(suggestion));
  else await setup.answerSuggestion(answer === always ? suggestion : { include: [], setup: [] });
}

type Step = vscode.QuickPickItem & { adds: Partial<SetupSuggestion> };

function stepsOf({ include, setup, serve, env }: SetupSuggestion): Step[] {
  const step = (label: string, adds: Step["adds"]): Step => ({
    label: inertLabel(label),
    picked: true,
    adds,
  });
  const [commands, names] = [Object.values(serve ?? {}), Object.keys(env ?? {})];
  return [
    ...include.map((it) => step(t("Copy {0}", fileOfPattern(it)), { include: [it] })),
    ...setup.map((it) => step(t("Run {0}", it), { setup: [it] })),
    ...(serve ? [step(t("Start the app with {0}", commands.join(", ")), { serve })] : []),
    ...(env ? [step(t("Give it its own {0}", names.join(", ")), { env })] : []),
  ];
}

async function chooseSteps(suggestion: SetupSuggestion): Promise<SetupSuggestion> {
  const picked = await vscode.window.showQuickPick(stepsOf(suggestion), {
    placeHolder: t("Choose what every new worktree gets"),
    canPickMany: true,
    ignoreFocusOut: true,
  });
  if (!picked) throw cancelled();
  const chosen = picked.map(({ adds }) => adds);
  return {
    include: suggestion.include.filter((it) => chosen.some(({ include }) => include?.[0] === it)),
    setup: suggestion.setup.filter((it) => chosen.some(({ setup }) => setup?.[0] === it)),
    serve: chosen.find((it) => it.serve)?.serve,
    env: chosen.find((it) => it.env)?.env,
  };
}
