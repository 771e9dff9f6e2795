import { cancelled, t, type WtaskError } from "../../core/shared";
import { ask } from "../ui/messages";

/** Tells what is in the way of starting a task. True if there is something, and the user goes on. */
export async function askToGoAhead(
  obstacle: WtaskError | null,
  button = t("Start Anyway"),
): Promise<boolean> {
  if (!obstacle) return false;
  const detail =
    obstacle.code === "task_claimed"
      ? t("Its owner may be working on it now.")
      : t("Their work is not in its worktree until they are completed and you update it.");
  if (!(await ask(obstacle.message, detail, button))) throw cancelled();
  return true;
}
