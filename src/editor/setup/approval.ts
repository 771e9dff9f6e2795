import { describeSettings } from "../../core/shared/describe-settings";
import { cancelled } from "../../core/shared/errors";
import { t } from "../../core/shared/text";
import type { Project } from "../model/project";
import { ask } from "../ui/messages";

/**
 * Shows what the repository's files ask for, if anything waits. `goOnWithout` is the title of a
 * button that approves nothing; Cancel throws.
 */
export async function askApproval(project: Project, goOnWithout?: string): Promise<void> {
  const { setup } = project.manager;
  const pending = setup.pendingApproval();
  if (!pending) return;
  const approve = t("Approve");
  const detail = [
    ...describeSettings(pending.settings),
    "",
    t("From {0}. You are asked again when this changes.", pending.files.join(", ")),
  ];
  const buttons = [approve, ...(goOnWithout ? [goOnWithout] : [])];
  const answer = await ask(
    t("Let {0} use these commands and settings?", project.name),
    detail.join("\n"),
    ...buttons,
  );
  if (!answer) throw cancelled();
  if (answer !== approve) return;
  await setup.approve(pending);
  project.redraw();
}
