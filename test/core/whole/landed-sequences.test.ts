import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { commit, git, read, write } from "../../support/sandbox";
import { lines, makeScenario } from "../integration/scenario";

const numRuns = Number(process.env.WTASK_MODEL_RUNS ?? 5);
const seed = Number(process.env.WTASK_MODEL_SEED ?? 1);

const STEPS = [
  ...["edit", "edit", "edit", "toggleFile", "toggleFile", "amend", "editMain", "revert", "revert"],
  ...["merge", "squash", "rebase", "cherry-pick", "theirSquash", "update", "updateByRebase"],
];

describe("random edits, landings, updates and reverts of one branch", () => {
  it("never conflict, and read as merged only when the target has the work", async function () {
    this.timeout(numRuns * 60_000);
    const steps = fc.array(fc.noBias(fc.constantFrom(...STEPS)), { minLength: 14, maxLength: 14 });
    await fc.assert(fc.asyncProperty(steps, play), { seed, numRuns, endOnFailure: true });
  });

  const STORIES = {
    "a revert of only the last landing":
      "merge editMain edit cherry-pick update toggleFile rebase revert edit cherry-pick",
    "a deletion of what landed after an update":
      "squash toggleFile update theirSquash toggleFile squash",
    "a revert of what the branch took back in part":
      "toggleFile squash toggleFile edit revert updateByRebase",
    "a revert after the landed commits were rebased away":
      "theirSquash updateByRebase revert merge",
    "a second revert of the same lines": "edit squash revert update squash revert updateByRebase",
    "a return to what landed first": "theirSquash toggleFile theirSquash amend squash",
    "a revert that looks like the branch's next commit":
      "edit toggleFile merge toggleFile edit revert squash",
    "another's squash of reverted work with its fix":
      "squash updateByRebase revert edit theirSquash edit updateByRebase rebase",
  };
  for (const [story, steps] of Object.entries(STORIES)) {
    it(`include ${story}`, () => play(steps.split(" ")));
  }
});

/** The branch's work is the third line of a.txt, and whether debug.cfg exists. */
function workIn(top: string) {
  return { line: read(top, "a.txt").split("\n")[2], debug: existsSync(join(top, "debug.cfg")) };
}

function setLine(top: string, index: number, text: string) {
  write(top, { "a.txt": read(top, "a.txt").split("\n").with(index, text).join("\n") });
}

function setDebug(top: string, present: boolean) {
  if (present) write(top, { "debug.cfg": "on\n" });
  else rmSync(join(top, "debug.cfg"), { force: true });
}

async function play(steps: string[]) {
  const { main, manager, integration, committed } = await makeScenario();
  const one = await committed("one", { "a.txt": lines({ 2: "first" }) });
  const tip = () => git(main, "rev-parse", "HEAD");
  let [revertible, mainLine]: [string | null, string] = [null, "line 15"];

  for (const [index, step] of steps.entries()) {
    const [before, work, story] = [tip(), workIn(one), steps.slice(0, index + 1).join(" ")];
    if (step === "edit") {
      setLine(one, 2, `edit ${index}`);
      commit(one, {});
    } else if (step === "toggleFile" || step === "amend") {
      setDebug(one, !work.debug);
      const isOwn = git(one, "rev-list", "--no-merges", "--no-walk", "HEAD") !== "";
      const amends = step === "amend" && isOwn && !git(one, "branch", "--contains=HEAD", "main");
      git(one, "add", "--all");
      git(one, "commit", "--allow-empty", "-m", `Step ${index}`, ...(amends ? ["--amend"] : []));
    } else if (step === "editMain") {
      setLine(main, 15, (mainLine = `main ${index}`));
      commit(main, {});
      revertible = null;
    } else if (step === "revert") {
      if (!revertible) continue;
      git(main, "restore", "--source", revertible, "--staged", "--worktree", ".");
      commit(main, {}, "Back out");
      revertible = null;
    } else if (step === "theirSquash") {
      setLine(main, 2, work.line);
      setDebug(main, work.debug);
      if (git(main, "status", "--porcelain")) revertible = commit(main, {}, "Squashed") && before;
    } else if (step.startsWith("update")) {
      const { files } = await integration.updateFromTarget("one", { rebase: step !== "update" });
      assert.deepEqual([files, workIn(one)], [[], work], story);
    } else {
      const { error } = await integration.integrate(["one"], { strategy: step as "merge" });
      if (error?.code === "merge_commits") continue;
      assert.deepEqual([error?.message, workIn(main)], [undefined, work], story);
      if (tip() !== before) revertible = before;
    }

    assert.equal(read(main, "a.txt").split("\n")[15], mainLine, story);
    assert.deepEqual(await integration.conflicts(), { conflicts: [], unknown: [] }, story);
    const { state } = await manager.upkeep.checkIntegrated(await manager.worktrees.get("one"));
    if (state === "integrated") assert.deepEqual(workIn(main), workIn(one), story);
  }
}
