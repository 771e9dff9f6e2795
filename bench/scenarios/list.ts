import { commit } from "../../test/support/sandbox";
import { createBusyWorktrees, node, putInUse, withBusyClone, withClone, wtask } from "../fixture";
import { sideBySide, time } from "../measure";
import type { Row, Scenario } from "../scenario";
import { statusWithGit } from "../shell-loop";

export const list: Scenario = {
  sizes: ["medium"],
  onRequest: ["tiny"],
  run: async (size, runs) => [
    ...(await withBusyClone(size, async (main, worktrees) => [
      await plainList(main, runs),
      await withStatus("20 worktrees", main, worktrees, runs),
    ])),
    await withClone(size, async (main) => {
      const worktrees = await createBusyWorktrees(main, 20);
      worktrees.forEach((path, n) => commit(path, { [`work-${n}.txt`]: "Work\n" }));
      commit(main, { "elsewhere.txt": "The target moves on\n" });
      await putInUse(main, ...worktrees);
      return withStatus("20 with commits, behind main", main, worktrees, runs);
    }),
  ],
};

async function plainList(main: string, runs: number): Promise<Row> {
  const ms = await sideBySide(runs, {
    ours: () => time(() => wtask(main, "list")),
    node: () => time(() => node("-e", "0")),
  });
  return {
    work: "`wtask list`, 20 worktrees",
    ours: ms.ours,
    against: ["`node -e 0`", ms.node],
    target: { atMostTimes: 1.7 },
  };
}

async function withStatus(
  what: string,
  main: string,
  worktrees: string[],
  runs: number,
): Promise<Row> {
  const ms = await sideBySide(runs, {
    ours: () => time(() => wtask(main, "list", "--status")),
    git: () => time(() => statusWithGit(main, worktrees)),
  });
  return {
    work: `\`wtask list --status\`, ${what}`,
    ours: ms.ours,
    against: ["a shell loop for the same facts", ms.git],
    target: { timesFaster: 1.5 },
  };
}
