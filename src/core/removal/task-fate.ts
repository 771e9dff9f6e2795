import type { Verdict } from "./verdict/finding";

/**
 * The last two complete the task or release it, as the removal finds the work: `if_merged` wants
 * work that the target has, and `unless_unmerged` also takes a branch that has none.
 */
export type TaskChoice = "complete" | "release" | "if_merged" | "unless_unmerged";

export function dependsOnMerging(choice: TaskChoice | undefined): boolean {
  return choice === "if_merged" || choice === "unless_unmerged";
}

/** Someone may have committed since the choice was made, and then the task is not finished. */
export function fateOfTask(
  choice: TaskChoice,
  { integrated, noted }: Verdict,
): "complete" | "release" {
  if (choice === "if_merged") return integrated ? "complete" : "release";
  if (choice !== "unless_unmerged") return choice;
  return noted.some(({ kind }) => kind === "unmerged") ? "release" : "complete";
}
