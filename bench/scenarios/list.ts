import { git } from "../../test/support/sandbox";
import { node, withBusyClone, wtask } from "../fixture";
import { sideBySide, time } from "../measure";
import type { Scenario } from "../scenario";

export const list: Scenario = {
  sizes: ["medium"],
  onRequest: ["tiny"],
  run: (size, runs) =>
    withBusyClone(size, async (main, worktrees) => {
      const checkouts = [main, ...worktrees];
      const ms = await sideBySide(runs, {
        list: () => time(() => wtask(main, "list")),
        node: () => time(() => node("-e", "0")),
        status: () => time(() => wtask(main, "list", "--status")),
        git: () => time(() => checkouts.forEach((path) => git(path, "status", "-sb"))),
      });
      return [
        {
          work: "`wtask list`, 20 worktrees",
          ours: ms.list,
          against: ["`node -e 0`", ms.node],
          target: { atMostExtra: 80 },
        },
        {
          work: "`wtask list --status`, 20 worktrees",
          ours: ms.status,
          against: ["`git status` in each", ms.git],
        },
      ];
    }),
};
