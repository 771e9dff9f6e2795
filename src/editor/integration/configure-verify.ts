import { t } from "../../core/shared";
import type { WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";
import { askText } from "../ui/prompts";

/** Asks for the first verify command, and saves it in this clone's own settings. */
export async function configureVerify(row: WorktreeRow): Promise<void> {
  const { integration, setup } = row.project.manager;
  const command = await askText({
    prompt: t(
      "The command that must pass before work is merged. It is saved in {0}.",
      setup.privateConfigFile(),
    ),
    value: (await integration.suggestVerify(idOf(row))) ?? "",
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === "" ? t("Type a command, such as npm test.") : null),
  });
  await setup.updatePrivateConfig({ verify: [command] });
}
