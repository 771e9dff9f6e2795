import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createBusyWorktrees, withClone, wtask } from "../fixture";
import { editableFiles } from "../generate";
import { medians, time } from "../measure";
import type { Scenario } from "../scenario";

export const conflicts: Scenario = {
  sizes: ["tiny", "medium"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      // The worst case: all edit the same line, so each of the 190 pairs conflicts.
      const paths = await createBusyWorktrees(main, 20);
      const check = (): void =>
        assert.equal(JSON.parse(wtask(main, "conflicts", "--json")).conflicts.length, 190);
      const save = (path: string): void => appendFileSync(join(path, editableFiles[0]), "More\n");
      const { first, again } = await medians(runs, async () => {
        paths.forEach(save);
        const first = await time(check);
        save(paths[0]);
        return { first, again: await time(check) };
      });
      return [
        { work: "`wtask conflicts`, 20 worktrees that all clash, first time", ours: first },
        { work: "The same after one save", ours: again, against: ["the first time", first] },
      ];
    }),
};
