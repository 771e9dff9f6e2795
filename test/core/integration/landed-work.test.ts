import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cloneRepository, commit, git, installHook, makeRepository } from "../../support/sandbox";
import { read, rejectsWith, write } from "../../support/sandbox";
import { lines, makeScenario } from "./scenario";

const STRATEGIES = ["merge", "squash", "rebase", "cherry-pick"] as const;

/** The worktree "one" has changed a line and added debug.cfg, and main has moved on. */
async function start({ mainMoves = true, repository = undefined } = {}) {
  const scenario = await makeScenario({}, repository);
  const { main, manager, integration } = scenario;
  const one = await scenario.committed(
    "one",
    { "a.txt": lines({ 2: "first" }) },
    { "debug.cfg": "on\n" },
  );
  if (mainMoves) commit(main, { "later.txt": "l" }, "Later");
  return {
    ...scenario,
    one,
    state: async () =>
      (await manager.upkeep.checkIntegrated(await manager.worktrees.get("one"))).state,
    changed: async () => (await integration.changedFiles("one")).files.map(({ path }) => path),
    async land(strategy: (typeof STRATEGIES)[number]) {
      const { integrations, error } = await integration.integrate(["one"], { strategy });
      assert.ifError(error);
      assert.equal(integrations[0].outcome, "landed");
    },
    squashByHand(extra = {}) {
      git(main, "merge", "--squash", "wt/one");
      commit(main, extra, "Squashed");
    },
    goOn() {
      rmSync(join(one, "debug.cfg"));
      commit(one, { "a.txt": lines({ 2: "second" }) }, "Go on");
    },
  };
}

const filesOf = (top: string) => [read(top, "a.txt"), existsSync(join(top, "debug.cfg"))];
const FIRST = [lines({ 2: "first" }), true];
const SECOND = [lines({ 2: "second" }), false];

describe("a branch that goes on after it has landed", () => {
  for (const [how, extra] of Object.entries({
    "our squash": null,
    "another's squash": {},
    "a squash with another file": { "CHANGES.md": "News\n" },
    "a squash with another line": { "a.txt": lines({ 2: "first", 15: "polished" }) },
  })) {
    it(`is not merged once it takes back a file of ${how}`, async () => {
      const { main, manager, one, state, changed, land, squashByHand } = await start();
      if (extra) squashByHand(extra);
      else await land("squash");
      assert.deepEqual([await state(), await changed()], ["integrated", []]);
      git(one, "rm", "debug.cfg");
      commit(one, {}, "No debugging");
      assert.deepEqual([await state(), await changed()], ["unmerged", ["debug.cfg"]]);
      assert.deepEqual((await manager.upkeep.clean({ apply: true })).removed, []);
      await manager.removal.remove("one", { task: "release" });
      const plan = await manager.upkeep.planBranchDeletion("one");
      assert.match(plan.at_risk.join(), /^\w+ No debugging$/);
      await rejectsWith(manager.upkeep.deleteBranch(plan), "branch_not_integrated");
      await manager.removal.restore("one");
      await land("squash");
      assert.deepEqual([existsSync(join(main, "debug.cfg")), await state()], [false, "integrated"]);
    });
  }

  for (const strategy of STRATEGIES) {
    it(`lands only the rest by ${strategy}, without a conflict over its own lines`, async () => {
      const { main, integration, state, land, squashByHand, goOn, committed } = await start();
      squashByHand();
      await committed("other", { "a.txt": lines({ 2: "first", 18: "other" }) });
      goOn();
      assert.deepEqual(await integration.conflicts(), { conflicts: [], unknown: [] });
      await land(strategy);
      assert.deepEqual([filesOf(main), await state()], [SECOND, "integrated"]);
      assert.deepEqual(git(main, "log", "--first-parent", "-2", "--format=%s").split("\n"), [
        strategy === "merge" ? "Merge branch 'wt/one' into main" : "Go on",
        "Squashed",
      ]);
      if (strategy === "merge")
        assert.equal(git(main, "rev-parse", "main^2"), git(main, "rev-parse", "wt/one"));
    });
  }

  for (const rebase of [false, true]) {
    const by = rebase ? "rebase" : "merge";
    it(`is updated by ${by} without a conflict, and keeps what it took back`, async () => {
      const { main, integration, one, changed, land, goOn } = await start();
      await land("squash");
      goOn();
      assert.equal((await integration.updateFromTarget("one", { rebase })).outcome, "updated");
      assert.deepEqual([filesOf(one), read(one, "later.txt")], [SECOND, "l"]);
      assert.equal(git(one, "status", "--porcelain", "--branch"), "## wt/one");
      assert.equal(git(one, "rev-list", "--count", "HEAD..main"), "0");
      assert.deepEqual(await changed(), ["a.txt", "debug.cfg"]);
      await land("rebase");
      assert.deepEqual(filesOf(main), SECOND);
    });

    it(`stops an update by ${by} at a real conflict, which git can abort`, async () => {
      const { main, integration, one, land, goOn } = await start();
      await land("squash");
      goOn();
      commit(main, { "a.txt": lines({ 2: "main" }) });
      assert.deepEqual((await integration.conflicts()).conflicts[0].files, ["a.txt"]);
      assert.deepEqual((await integration.updateFromTarget("one", { rebase })).files, ["a.txt"]);
      git(one, by, "--abort");
      assert.deepEqual([filesOf(one), git(one, "status", "--porcelain")], [SECOND, ""]);
    });

    it(`lands by ${by} what an amend took back`, async () => {
      const { main, one, state, land, squashByHand } = await start();
      squashByHand();
      git(one, "mv", "debug.cfg", "release.cfg");
      git(one, "commit", "--amend", "--no-edit");
      assert.equal(await state(), "unmerged");
      await land(by);
      assert.deepEqual([filesOf(main)[1], read(main, "release.cfg")], [false, "on\n"]);
      assert.equal(await state(), "integrated");
    });
  }

  it("leaves uncommitted work out of an update, or changes nothing", async () => {
    const { integration, one, land, goOn } = await start();
    await land("squash");
    goOn();
    const update = () => integration.updateFromTarget("one", { leaveUncommitted: true });
    write(one, { "README.md": "mine" });
    git(one, "add", "README.md");
    await assert.rejects(update());
    assert.throws(() => git(one, "rev-parse", "--verify", "MERGE_HEAD"));
    git(one, "reset");
    await update();
    assert.equal(git(one, "status", "--porcelain"), " M README.md");
  });

  it("applies only the rest", async () => {
    const { main, integration, land, goOn } = await start();
    await land("squash");
    goOn();
    await integration.apply("one");
    assert.deepEqual(filesOf(main), SECOND);
  });

  it("remembers a squash that a hook has changed", async () => {
    const { main, one, state, land } = await start();
    installHook(main, "pre-commit", "echo formatted > debug.cfg; git add debug.cfg");
    await land("squash");
    rmSync(join(main, ".git/hooks/pre-commit"));
    assert.equal(await state(), "integrated");
    commit(one, { "a.txt": lines({ 2: "second" }) });
    await land("squash");
    assert.deepEqual([read(main, "debug.cfg"), filesOf(main)[0]], ["formatted\n", SECOND[0]]);
  });

  it("follows two squashes by others, and does not bring back what main has dropped", async () => {
    const { main, one, changed, land, squashByHand } = await start();
    squashByHand();
    commit(one, { "a.txt": lines({ 2: "second" }) });
    commit(one, { "b.txt": "b\nc\n" });
    commit(main, { "a.txt": lines({ 2: "second" }), "b.txt": "b\nc\n" }, "Squashed again");
    git(main, "mv", "debug.cfg", "moved.cfg");
    commit(main, { "b.txt": "b\n" });
    commit(one, { "c.txt": "c" });
    assert.deepEqual(await changed(), ["c.txt"]);
    await land("squash");
    assert.deepEqual([filesOf(main), read(main, "b.txt")], [SECOND, "b\n"]);
  });

  it("goes on from a squash of what it was before it merged main", async () => {
    const { main, integration, one, changed, land, goOn } = await start();
    git(one, "merge", "main");
    git(main, "merge", "--squash", "wt/one^");
    commit(main, {}, "Squashed");
    goOn();
    assert.deepEqual(await changed(), ["a.txt", "debug.cfg"]);
    const { base } = await integration.changedFiles("one");
    assert.equal(String(await integration.fileAt(base, "debug.cfg")), "on\n");
    await land("cherry-pick");
    assert.deepEqual(filesOf(main), SECOND);
  });
});

describe("work that the target has reverted", () => {
  const LANDINGS: Record<string, (main: string) => void> = {
    squash(main) {
      git(main, "merge", "--squash", "wt/one");
      commit(main, {}, "Squashed");
    },
    merge: (main) => git(main, "merge", "--no-ff", "wt/one"),
    "fast-forward": (main) => git(main, "merge", "--ff-only", "wt/one"),
    "cherry-pick": (main) => git(main, "cherry-pick", "wt/one~", "wt/one"),
  };
  Object.entries(LANDINGS).forEach(([kind, landByHand], index) => {
    it(`is not merged after a ${kind}, until it is back`, async () => {
      const scenario = await start({ mainMoves: kind !== "fast-forward" });
      const { main, manager, state, changed, land } = scenario;
      landByHand(main);
      git(main, "revert", "--no-edit", "-m", "1", "HEAD");
      assert.equal(await state(), "unmerged");
      const whole = kind === "squash" || kind === "merge";
      assert.deepEqual(await changed(), whole ? ["a.txt", "debug.cfg"] : ["debug.cfg"]);
      assert.deepEqual((await manager.upkeep.clean({ apply: true })).removed, []);
      assert.equal(manager.tasks.get(1).status, "pending");

      git(main, "revert", "--no-edit", "HEAD");
      assert.equal(await state(), "integrated");
      git(main, "revert", "--no-edit", "HEAD");
      assert.equal(await state(), "unmerged");
      await land(STRATEGIES[(index + 3) % 4]);
      assert.deepEqual([filesOf(main), await state()], [FIRST, "integrated"]);
      commit(main, { "debug.cfg": "edited since\n" });
      assert.equal(await state(), "integrated");
    });
  });

  for (const strategy of STRATEGIES) {
    it(`is seen after our ${strategy} without git's message, and lands again with its fix`, async () => {
      const { main, one, state, land } = await start();
      const before = git(main, "rev-parse", "HEAD");
      await land(strategy);
      git(main, "restore", "--source", before, "--staged", "--worktree", ".");
      commit(main, { "why.txt": "It broke" }, "Back out");
      assert.equal(await state(), "unmerged");
      commit(one, { "a.txt": lines({ 2: "fixed" }) });
      await land(strategy);
      assert.equal(read(main, "why.txt"), "It broke");
      assert.deepEqual(
        [filesOf(main), await state()],
        [[lines({ 2: "fixed" }), true], "integrated"],
      );
    });
  }

  for (const rebase of [false, true]) {
    it(`stays in the worktree through an update by ${rebase ? "rebase" : "merge"}`, async () => {
      const { main, integration, one, state, land } = await start();
      await land("merge");
      await integration.updateFromTarget("one");
      git(main, "revert", "--no-edit", "-m", "1", "HEAD");
      assert.equal((await integration.updateFromTarget("one", { rebase })).outcome, "updated");
      assert.deepEqual([filesOf(one), await state()], [FIRST, "unmerged"]);
      await land("merge");
      assert.deepEqual(filesOf(main), FIRST);
    });
  }

  it("is seen when one commit undoes two squashes", async () => {
    const { main, state, changed, land, goOn } = await start();
    await land("squash");
    goOn();
    await land("squash");
    git(main, "revert", "--no-commit", "HEAD", "HEAD~");
    commit(main, {}, "Back out");
    assert.deepEqual([await state(), await changed()], ["unmerged", ["a.txt"]]);
    await land("squash");
    assert.deepEqual([filesOf(main), await state()], [SECOND, "integrated"]);
  });

  for (const rebase of [false, true]) {
    it(`is seen after a squash and an update by ${rebase ? "rebase" : "merge"}`, async () => {
      const { main, integration, state, changed, land } = await start();
      await land("squash");
      await integration.updateFromTarget("one", { rebase });
      assert.equal(await state(), "integrated");
      git(main, "revert", "--no-edit", "HEAD");
      assert.deepEqual([await state(), await changed()], ["unmerged", ["a.txt", "debug.cfg"]]);
      await land("rebase");
      assert.deepEqual([filesOf(main), await state()], [FIRST, "integrated"]);
    });
  }

  it("is at risk when its branch is deleted", async () => {
    const { main, manager, land } = await start();
    await land("merge");
    git(main, "revert", "--no-edit", "-m", "1", "HEAD");
    await manager.removal.remove("one", { task: "release" });
    assert.match((await manager.upkeep.planBranchDeletion("one")).at_risk.join(), /one 2.*one 1/);
  });

  it("is judged by the newest copy of the target", async () => {
    const origin = makeRepository({ "a.txt": lines() });
    const { main, state, land } = await start({ repository: cloneRepository(origin) });
    await land("squash");
    git(origin, "pull", main, "main");
    git(origin, "revert", "--no-edit", "HEAD");
    git(main, "fetch");
    assert.equal(await state(), "unmerged");
    git(main, "merge", "origin/main");
    await land("squash");
    assert.equal(await state(), "integrated");
  });

  it("is not what the branch took back itself, and had merged again", async () => {
    const { main, one, state } = await start();
    git(main, "merge", "--no-ff", "wt/one");
    git(main, "branch", "other");
    git(one, "revert", "--no-edit", "HEAD");
    git(main, "merge", "--no-ff", "wt/one");
    assert.equal(await state(), "integrated");
    git(main, "switch", "other");
    commit(main, { "other.txt": "o" });
    git(main, "merge", "main");
    git(main, "switch", "main");
    git(main, "merge", "--no-ff", "other");
    assert.equal(await state(), "integrated");
  });

  it("is not another's commit that the branch was rebased onto", async () => {
    const { main, one, state } = await start();
    git(one, "rebase", "main");
    git(main, "merge", "--ff-only", "wt/one");
    git(main, "revert", "--no-edit", "HEAD~2");
    assert.equal(await state(), "integrated");
  });
});

describe("a commit hook that refuses an integration", () => {
  for (const [strategy, hook] of [
    ["squash", "pre-commit"],
    ["merge", "commit-msg"],
    ["rebase", "pre-rebase"],
  ] as const) {
    it(`is named, with what it said and a way out: ${hook}`, async () => {
      const { main, integration } = await start();
      installHook(main, hook, "echo 'a.txt: lint error'; exit 1");
      const { error } = await integration.integrate(["one"], { strategy });
      assert.deepEqual([error.code, error.details.hook], ["hook_failed", hook]);
      assert.match(error.message, /"one".*merge again[^]*a\.txt: lint error/i);
      assert.doesNotMatch(error.message, /git \w+ failed|Not committing merge|fatal:/);
    });
  }
});
