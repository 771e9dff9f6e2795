import type { CreateRequest } from "../../core/manager";
import { t } from "../../core/shared";
import type { Project } from "../model/project";
import { askText } from "../ui/prompts";

/** A branch name from a tracker may be too long for a folder. It then names only the branch. */
export async function askNameOrBranch({
  manager: { upkeep },
}: Project): Promise<Pick<CreateRequest, "name" | "newBranch">> {
  const isOnlyLong = (text: string): boolean => /^[\w./-]{65,}$/.test(text);
  const typed = await askText({
    prompt: t("Name the worktree and its branch"),
    placeHolder: "fix-login",
    validateInput: (text) =>
      isOnlyLong(text.trim()) ? undefined : upkeep.nameProblem(text.trim()),
  });
  const text = typed.trim();
  return isOnlyLong(text) ? { newBranch: text } : { name: text };
}
