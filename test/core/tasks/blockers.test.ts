import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  cloneRepository,
  commit,
  git,
  makeRepository,
  read,
  rejectsWith,
  write,
} from "../../support/sandbox";
import { lines } from "../integration/scenario";
import { makeBlockers } from "./support";

describe("a new worktree of a task with completed blockers", () => {
  it("starts with one's work, keeps it out of its diff, and lands after it", async () => {
    const { done, start, integration, main, ownFiles, manager } = await makeBlockers();
    const api = await done("api", { "api.txt": "api" });
    const ui = await start("ui", [api.task_id]);
    assert.deepEqual([ui.parent, ui.target, read(ui.path, "api.txt")], ["api", "main", "api"]);
    commit(ui.path, { "ui.txt": "ui" });
    assert.deepEqual(await ownFiles("ui"), ["ui.txt"]);
    assert.equal((await manager.worktrees.create({ taskId: ui.task_id })).existed, true);

    await rejectsWith(integration.integrate(["ui"]), "parent_not_landed");
    await integration.integrate(["ui", "api"], { strategy: "squash" });
    assert.equal(git(main, "show", "--format=", "--name-only", "main"), "ui.txt");
  });

  it("merges several with a target that has moved, and follows a chain", async () => {
    const { done, start, main, ownFiles } = await makeBlockers();
    const one = await done("one", { "a.txt": lines({ 1: "one" }) });
    const two = await done("two", { "a.txt": lines({ 18: "two" }) });
    commit(main, { "main.txt": "" });
    const both = await done("both", { "both.txt": "" }, [one.task_id, two.task_id]);
    assert.deepEqual(both.parents, ["one", "two"]);
    const top = await start("top", [both.task_id]);
    assert.deepEqual(top.parents, ["both"]);
    assert.equal(read(top.path, "a.txt"), lines({ 1: "one", 18: "two" }));
    assert.ok(existsSync(join(top.path, "both.txt")) && existsSync(join(top.path, "main.txt")));
    assert.deepEqual([await ownFiles("both"), await ownFiles("top")], [["both.txt"], []]);
  });

  it("reaches through a blocker without code, to one whose worktree is removed", async () => {
    const { done, start, manager, main } = await makeBlockers();
    const api = await done("api", { "api.txt": "api" });
    await manager.removal.remove("api");
    git(main, "switch", "wt/api");
    commit(main, { "api.txt": "fixed since" });
    git(main, "switch", "main");
    const review = await manager.tasks.add({ subject: "Review", blockedBy: [api.task_id] });
    await manager.tasks.complete(review.id);
    assert.equal(read((await start("ui", [review.id])).path, "api.txt"), "fixed since");
  });

  it("says which blockers conflict and where, and creates nothing", async () => {
    const { done, start, main, manager } = await makeBlockers();
    await done("one", { "a.txt": lines({ 1: "one" }) });
    await done("other", { "b.txt": "" });
    await done("two", { "a.txt": lines({ 1: "two" }) });
    const refs = git(main, "for-each-ref");
    await rejectsWith(
      start("top", [1, 2, 3]),
      "blockers_conflict",
      /#3 \(two\) conflicts with #1 \(one\) in a\.txt/,
    );
    assert.deepEqual(
      [git(main, "for-each-ref"), (await manager.worktrees.list()).length],
      [refs, 4],
    );
  });

  it("stands on nothing once they have landed, also where only the remote has them", async () => {
    const remote = makeRepository({ "a.txt": lines() });
    const { done, start, integration, main, warnings } = await makeBlockers(
      cloneRepository(remote),
    );
    await done("here", { "here.txt": "" });
    await done("there", { "there.txt": "1" });
    await integration.integrate(["here"], { strategy: "squash" });
    const first = await start("first", [1]);
    assert.deepEqual([first.parent, first.head], [null, git(main, "rev-parse", "main")]);

    git(remote, "pull", main, "main");
    const squash = commit(remote, { "there.txt": "1" });
    git(main, "fetch");
    const second = await start("second", [1, 2]);
    assert.deepEqual([second.parent, second.head, warnings], [null, squash, []]);
  });

  it("leaves out, and names, work that was thrown away or is meant for another branch", async () => {
    const { done, start, main, manager, warnings } = await makeBlockers();
    git(main, "branch", "release");
    await done("next", { "next.txt": "" });
    const fix = await start("fix", [1], { from: "release" });
    assert.ok(!existsSync(join(fix.path, "next.txt")));
    assert.match(warnings.splice(0).join(), /#1 is meant for main/);
    await manager.removal.remove("next");
    git(main, "branch", "-D", "wt/next");
    assert.ok(!existsSync(join((await start("late", [1])).path, "next.txt")));
    assert.match(warnings.join(), /#1 is no longer on its branch/);
  });
});

describe("a worktree that was made before its blockers finished", () => {
  const ways = {
    claimed: ({ tasks }) => tasks.claim(2, "ann"),
    "claimed by a teammate": ({ agents }) => agents.claimNext("ann", 2),
    "assigned by a lead": ({ agents }) => agents.updateTask(2, { owner: "ann" }),
    entered: ({ worktrees }) => worktrees.enter("ui"),
    "given an agent": ({ workflows }) => workflows.readyForAgent({ name: "ui", agent: "bot" }),
    updated: ({ integration }) => integration.updateFromTarget("ui", { leaveUncommitted: true }),
  };
  for (const [way, act] of Object.entries(ways)) {
    it(`gets their work when ${way}, and keeps what it had`, async () => {
      const { early, manager, ownFiles, warnings } = await makeBlockers();
      const ui = await early({ "api.txt": "api" });
      commit(ui.path, { "ui.txt": "" });
      write(ui.path, { "notes.txt": "mine" });
      await act(manager);
      assert.deepEqual([read(ui.path, "api.txt"), warnings], ["api", []]);
      assert.deepEqual(await ownFiles("ui"), ["notes.txt", "ui.txt"]);
      assert.equal((await manager.worktrees.get("ui")).parent, "api");
    });
  }

  it("gets it from the target if it has landed", async () => {
    const { early, manager, integration } = await makeBlockers();
    const ui = await early({ "api.txt": "api" });
    await integration.integrate(["api"], { strategy: "squash" });
    await manager.tasks.claim(2, "ann");
    assert.equal(read(ui.path, "api.txt"), "api");
  });

  it("is claimed all the same, and left untouched, if that work conflicts with its own", async () => {
    const { early, manager, warnings } = await makeBlockers();
    const ui = await early({ "a.txt": lines({ 1: "api" }) });
    const head = commit(ui.path, { "a.txt": lines({ 1: "ui" }) });
    assert.equal((await manager.tasks.claim(2, "ann")).owner, "ann");
    assert.match(warnings.join(), /lacks the work of its blockers[^]*a\.txt/);
    assert.deepEqual([git(ui.path, "rev-parse", "HEAD"), git(ui.path, "status", "-s")], [head, ""]);
  });

  it("does not get it again after it was detached", async () => {
    const { early, manager, integration } = await makeBlockers();
    const ui = await early({ "api.txt": "api" });
    await manager.tasks.claim(2, "ann");
    commit(ui.path, { "ui.txt": "" });
    await integration.updateFromTarget("ui", { detach: true });
    await manager.tasks.claim(2, "ann");
    await integration.updateFromTarget("ui");
    assert.ok(!existsSync(join(ui.path, "api.txt")));
    assert.equal((await manager.worktrees.get("ui")).parent, null);
  });
});
