import assert from "node:assert/strict";
import { commit, git } from "../../test/support/sandbox";
import { withClone, wtask } from "../fixture";
import { sideBySide, time } from "../measure";
import type { Scenario } from "../scenario";
import { statusWithGit } from "../shell-loop";

const DEPTH = 10;

export const stack: Scenario = {
  sizes: ["medium"],
  onRequest: ["tiny"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      const levels: string[] = [];
      for (let level = 0; level < DEPTH; level++) {
        const from = level === 0 ? "main" : `wt/level-${level - 1}`;
        const { path } = JSON.parse(
          wtask(main, "create", `level-${level}`, "--from", from, "--json"),
        );
        commit(path, { [`level-${level}.txt`]: "Work\n" });
        levels.push(path);
      }
      commit(main, { "elsewhere.txt": "The target moves on\n" });
      const top = `level-${DEPTH - 1}`;
      const { parent, changes } = JSON.parse(wtask(main, "status", top, "--json"));
      assert.deepEqual([parent, changes.ahead], [`level-${DEPTH - 2}`, 1]);
      // Until its index is a second older than its files, git reads a new checkout whole.
      await new Promise((resolve) => setTimeout(resolve, 1100));
      for (const path of levels) git(path, "status");

      const ms = await sideBySide(runs, {
        all: () => time(() => wtask(main, "list", "--status")),
        top: () => time(() => wtask(main, "status", top)),
        bottom: () => time(() => wtask(main, "status", "level-0")),
        git: () => time(() => statusWithGit(main, levels)),
      });
      return [
        {
          work: "`wtask list --status`, a stack ten deep",
          ours: ms.all,
          against: ["a shell loop that ignores the stack", ms.git],
        },
        {
          work: "`wtask status` of the top of that stack",
          ours: ms.top,
          against: ["of its bottom", ms.bottom],
          target: { atMostTimes: 2 },
        },
      ];
    }),
};
