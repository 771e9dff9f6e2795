import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../src/core/manager";
import { git } from "../../test/support/sandbox";
import { putInUse, withClone, wtask } from "../fixture";
import { inTurns, time } from "../measure";
import type { Scenario } from "../scenario";

const COUNT = 20;
const LOOP = 'for path; do git -C "$path" merge --quiet --no-edit main || exit; done';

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
      /** Each contender finds every worktree one commit of five files behind. */
      const timed = async (update: () => unknown): Promise<number> => {
        edit(main, files.slice(-5));
        await putInUse(...paths);
        const ms = await time(update);
        assert.equal(git(main, "branch", "--contains", "main").split("\n").length, COUNT + 1);
        return ms;
      };
      const ms = await inTurns<"ours" | "loop">(runs, [
        async () => ({ ours: await timed(() => wtask(main, "update", "--all")) }),
        async () => ({ loop: await timed(() => execFileSync("sh", ["-c", LOOP, "sh", ...paths])) }),
      ]);
      return [
        {
          work: `\`wtask update --all\`, ${COUNT} worktrees with a commit each`,
          ours: ms.ours,
          against: ["a shell loop of `git merge`", ms.loop],
          target: { timesFaster: 1.5 },
        },
      ];
    }),
};
