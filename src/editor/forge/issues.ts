import type { HeldIssue, Task } from "../../core/manager";
import { t } from "../../core/shared";
import type { Project } from "../model/project";
import { withProgress } from "../ui/messages";
import { showAndAsk } from "./show-and-ask";

/** What a number or an address stands for: an issue's task, which is added if need be, or a pull request. */
export async function workAt(project: Project, text: string): Promise<Task | { pr: string }> {
  const { forge, worktrees } = project.manager;
  if (worktrees.isPullRequestAddress(text)) return { pr: text.trim() };
  const item = await withProgress(t("Looking up {0}", text.trim()), (controls) =>
    forge.lookUp(text, controls),
  );
  if (item.kind === "pull_request") return { pr: item.url };
  const known = taskOfIssue(project, item.url);
  if (known?.issue?.agreed) return known;
  return forge.addIssueTask(item, { agreed: await askAboutIssue(item) });
}

export function taskOfIssue({ tasks }: Project, url: string): Task | undefined {
  return tasks.find(({ issue, status }) => issue?.url === url && status !== "completed");
}

/** Shows the issue that a task keeps back from agents, if there is one, and asks whether they may read it. */
export async function offerHeldIssue(
  { manager }: Project,
  { id }: Pick<Task, "id">,
): Promise<void> {
  const held = manager.forge.heldIssue(id);
  if (held && (await askAboutIssue(held))) await manager.forge.agreeToIssue(id, held);
}

async function askAboutIssue({ number, url, title, text }: HeldIssue): Promise<boolean> {
  const { agreed } = await showAndAsk(
    { title: t("Issue {0}", number), text: [title, url, "", text].join("\n") },
    t("Somebody else wrote issue #{0}. May agents read it?", number),
    [
      {
        label: t("Let Agents Read It"),
        description: t("It becomes the task's text"),
        agreed: true,
      },
      {
        label: t("Keep It from Agents"),
        description: t("They see only its number"),
        agreed: false,
      },
    ],
  );
  return agreed;
}
