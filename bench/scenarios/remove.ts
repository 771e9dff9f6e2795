import { git } from "../../test/support/sandbox";
import { addGitWorktree, createWorktree, timeRemoval, withClone, wtask } from "../fixture";
import { medians, sideBySide, time } from "../measure";
import type { Scenario } from "../scenario";

export const remove: Scenario = {
  sizes: ["tiny", "medium", "large"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      const compactions: number[] = [];
      const { ours, theirs } = await sideBySide(runs, {
        async ours(run) {
          const path = createWorktree(main, `ours-${run}`);
          const elapsed = await timeRemoval(path, () => wtask(main, "remove", `ours-${run}`));
          compactions.push(await time(() => wtask(main, "trash", "compact")));
          return elapsed;
        },
        theirs: (run) =>
          timeRemoval(addGitWorktree(main, `git-${run}`), (path) =>
            git(main, "worktree", "remove", path),
          ),
      });
      const { compaction } = await medians(runs, async (run) => ({ compaction: compactions[run] }));
      return [
        {
          work: "`wtask remove`",
          ours,
          against: ["`git worktree remove`", theirs],
          target: size === "large" ? { timesFaster: 15 } : undefined,
        },
        {
          work: "Background: compacting the trash",
          ours: compaction,
          against: theirs > ours ? ["the wait saved", theirs - ours] : undefined,
        },
      ];
    }),
};
