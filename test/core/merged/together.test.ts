import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { WorktreeManager } from "../../../src/core/manager";
import { commit, git } from "../../support/sandbox";
import { makeScenario } from "../integration/scenario";

function addEmptyCommits(main: string, count: number) {
  const next = `commit refs/heads/main\ncommitter A <a@example.invalid> now\ndata 0\n`;
  const input = `reset refs/heads/main\nfrom ${git(main, "rev-parse", "main")}\n${next.repeat(count)}`;
  execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], { cwd: main, input });
}

describe("the merged check of many worktrees", () => {
  for (const behind of [0, 2100])
    it(`finds merges, squashes and reverts among untouched work, ${behind} commits later`, async () => {
      const { main, edited, committed } = await makeScenario();
      await committed("plain", { "plain.txt": "1" }, { "plain.txt": "2" });
      const updated = await committed("updated", { "updated.txt": "1" });
      await edited("new");
      for (const name of ["merged", "squashed", "reverted"]) await committed(name, { [name]: "1" });
      const partly = await committed("partly", { "partly.txt": "1" });
      addEmptyCommits(main, behind);
      git(main, "merge", "--no-ff", "--no-edit", "wt/merged");
      for (const name of ["squashed", "partly", "reverted"]) {
        git(main, "merge", "--squash", `wt/${name}`);
        git(main, "commit", "-m", `Squash ${name}`);
      }
      git(main, "revert", "--no-edit", "HEAD");
      commit(partly, { "more.txt": "1" });
      git(updated, "merge", "--no-edit", "main");

      const alone: string[] = [];
      const manager = await WorktreeManager.open(main, {
        onGitCall: ({ args }) =>
          alone.push(...args.filter((it) => it.startsWith("refs/heads/wt/"))),
      });
      const worktrees = (await manager.worktrees.list()).slice(1);
      const states = await manager.upkeep.integratedStates(worktrees);
      assert.deepEqual(
        states.map(({ how, state, commits }) => (state === "unmerged" ? commits : (how ?? state))),
        [2, 2, "new", "merged", "rebased", 1, 1],
      );
      assert.ok(alone.includes("refs/heads/wt/squashed"));
      assert.ok(!alone.includes("refs/heads/wt/plain"));
    });
});
