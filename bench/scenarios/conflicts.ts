import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../src/core/manager";
import { withBusyClone, wtask } from "../fixture";
import { editableFiles } from "../generate";
import { medians, time } from "../measure";
import type { Scenario } from "../scenario";
import { inShell } from "../shell-loop";

const EVERY_PAIR = `
  for path; do
    ours=$(git -C "$path" stash create)
    for theirs in $earlier; do git merge-tree --write-tree --name-only $ours $theirs || test $? = 1; done
    earlier="$earlier $ours"
  done`;

export const conflicts: Scenario = {
  sizes: ["medium"],
  onRequest: ["tiny"],
  run: (size, runs) =>
    withBusyClone(size, async (main, worktrees) => {
      const [saved] = worktrees;
      // The worst case: all edit the same line, so each of the 190 pairs conflicts.
      const manager = await WorktreeManager.open(main);
      const rows = (await manager.worktrees.list()).map((worktree) => ({ worktree }));
      const ms = await medians(runs, async () => {
        const command = await time(() =>
          assert.equal(JSON.parse(wtask(main, "conflicts", "--json")).conflicts.length, 190),
        );
        const loop = await time(() => inShell(main, EVERY_PAIR, worktrees));
        const watcher = manager.watching.watchConflicts(() => undefined);
        const first = await time(() => {
          watcher.update(rows);
          return watcher.settled();
        });
        appendFileSync(join(saved, editableFiles[0]), "More\n");
        const again = await time(() => {
          watcher.filesChanged(saved);
          return watcher.settled();
        });
        assert.equal(watcher.resultOf(saved).collisions.length, 19);
        watcher.dispose();
        return { command, loop, first, again };
      });
      return [
        {
          work: "`wtask conflicts`, 20 worktrees that all clash",
          ours: ms.command,
          against: ["a shell loop of `git merge-tree`", ms.loop],
          target: { timesFaster: 1.4 },
        },
        { work: "Watching those conflicts: the first check", ours: ms.first },
        {
          work: "Watching those conflicts: after one save",
          ours: ms.again,
          against: ["the first check", ms.first],
        },
      ];
    }),
};
