import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../src/core/manager";
import { git } from "../../test/support/sandbox";
import { putInUse, withClone, wtask } from "../fixture";
import { inTurns, time } from "../measure";
import type { Row, Scenario } from "../scenario";

const COUNT = 20;
const LOOP = 'for path; do git -C "$path" merge --no-edit main || exit; done';

export const updateAll: Scenario = {
  sizes: ["medium"],
  onRequest: ["tiny"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      const files = git(main, "ls-files", "*.txt").split("\n");
      const edit = (checkout: string, some: string[]): void => {
        for (const file of some) appendFileSync(join(checkout, file), "More\n");
        git(checkout, "commit", "--quiet", "--all", "--message", "Edit");
      };
      const { worktrees } = await WorktreeManager.open(main);
      const paths: string[] = [];
      for (let n = 0; n < COUNT; n++) {
        paths.push((await worktrees.create({ name: `task-${n}` })).path);
        edit(paths[n], [files[n]]);
      }
      wtask(main, "chores");
      /** Each contender finds every worktree one commit behind. */
      const timed = async (changed: string[], update: () => unknown): Promise<number> => {
        edit(main, changed);
        await putInUse(...paths);
        const ms = await time(update);
        assert.equal(git(main, "branch", "--contains", "main").split("\n").length, COUNT + 1);
        return ms;
      };
      const loop = (): unknown => execFileSync("sh", ["-c", LOOP, "sh", ...paths]);
      const rows: Row[] = [];
      for (const count of [5, 300]) {
        const changed = files.slice(COUNT, COUNT + count);
        const ms = await inTurns<"ours" | "loop">(runs, [
          async () => ({ ours: await timed(changed, () => wtask(main, "update", "--all")) }),
          async () => ({ loop: await timed(changed, loop) }),
        ]);
        rows.push({
          work: `\`wtask update --all\`, ${COUNT} worktrees, ${changed.length} files changed in main`,
          ours: ms.ours,
          against: ["a shell loop of `git merge`", ms.loop],
          target: { timesFaster: 1.5 },
        });
      }
      return rows;
    }),
};
