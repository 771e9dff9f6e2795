import {
  addGitWorktree,
  configure,
  createWorktree,
  node,
  timeCreation,
  withClone,
  wtask,
} from "../fixture";
import { medians, settle, sideBySide, time } from "../measure";
import type { Scenario } from "../scenario";

export const create: Scenario = {
  sizes: ["tiny", "medium", "large"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      const { ours, git, start } = await sideBySide(runs, {
        ours: (run) => timeCreation(main, () => createWorktree(main, `ours-${run}`)),
        git: (run) => timeCreation(main, () => addGitWorktree(main, `git-${run}`)),
        start: () => time(() => node("-e", "0")),
      });
      const targets = { tiny: { atMostExtra: start + 100 }, large: { timesFaster: 1.4 } };
      const work = "`wtask create`, no spare";
      return [{ work, ours, against: ["`git worktree add`", git], target: targets[size] }];
    }),
};

export const createWithSpare: Scenario = {
  sizes: ["medium", "large"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      configure(main, { spare: "always" });
      // Also after each creation, so that no refill is running while git is timed.
      const prepare = (): Promise<number> => time(() => wtask(main, "spare", "prepare"));
      await prepare();
      const { ours, git } = await sideBySide(runs, {
        ours: (run) => timeCreation(main, () => createWorktree(main, `ours-${run}`), prepare),
        git: (run) => timeCreation(main, () => addGitWorktree(main, `git-${run}`)),
      });
      const { refill } = await medians(runs, async () => {
        wtask(main, "spare", "drop");
        await settle();
        return { refill: await prepare() };
      });
      return [
        {
          work: "`wtask create`, with a spare",
          ours,
          against: ["`git worktree add`", git],
          target: size === "large" ? { timesFaster: 12 } : undefined,
        },
        {
          work: "Background: refilling the spare",
          ours: refill,
          against: ["the wait saved", git - ours],
        },
      ];
    }),
};
