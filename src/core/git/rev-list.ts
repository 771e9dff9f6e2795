import type { Git } from "./runner";

export interface Divergence {
  ahead: number;
  behind: number;
}

/** Takes commit ids. */
export async function countDivergence(git: Git, tip: string, target: string): Promise<Divergence> {
  if (tip === target) return { ahead: 0, behind: 0 };
  const counts = await git.text([
    "rev-list",
    "--left-right",
    "--count",
    `${tip}...${target}`,
    "--",
  ]);
  const [ahead = 0, behind = 0] = counts.split("\t").map(Number);
  return { ahead, behind };
}
