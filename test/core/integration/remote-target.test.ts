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
} from "../../support/sandbox";
import { wtask, wtaskJson } from "../../support/wtask";
import { lines, makeScenario, node } from "./scenario";

async function withColleague(config = {}) {
  const remote = cloneRepository(makeRepository({ "a.txt": lines() }), "--bare");
  const other = cloneRepository(remote);
  const scenario = await makeScenario(config, cloneRepository(remote));
  const one = await scenario.committed("one", { "a.txt": lines({ 1: "mine" }) });
  const pushes = (files: Record<string, string>, branch = "main") => {
    commit(other, files, "Theirs");
    git(other, "push", "origin", `HEAD:${branch}`);
  };
  return { ...scenario, remote, other, one, pushes };
}

describe("a target whose upstream has moved", () => {
  it("counts, warns and updates by the upstream, and leaves the local branch", async () => {
    const { main, one, integration, pushes } = await withColleague();
    const before = git(main, "rev-parse", "main");
    pushes({ "b.txt": "theirs" });
    assert.equal((await integration.updateFromTarget("one")).outcome, "up_to_date");
    const { outcome, source } = await integration.updateFromTarget("one", { fetch: true });
    assert.deepEqual([outcome, source, read(one, "b.txt")], ["updated", "origin/main", "theirs"]);

    pushes({ "a.txt": lines({ 1: "theirs" }) });
    git(main, "fetch");
    assert.match((await wtask(main, "status", "one", "--json")).stdout, /"behind": ?1/);
    assert.match((await wtask(main, "conflicts")).stdout, /origin\/main +a\.txt/);
    assert.match((await integration.integrate(["one"])).error.message, /with origin\/main,/);
    assert.equal(git(main, "rev-parse", "main"), before);
  });

  it("updates from a remote's branch, and names one that is not there", async () => {
    const { one, integration, pushes } = await withColleague();
    pushes({ "b.txt": "theirs" }, "topic");
    const from = "origin/topic";
    await rejectsWith(integration.updateFromTarget("one", { from }), "no_target", /origin\/topic/);
    await integration.updateFromTarget("one", { from, fetch: true });
    assert.equal(read(one, "b.txt"), "theirs");
    await rejectsWith(
      integration.updateFromTarget("one", { from: "origin/*", fetch: true }),
      "no_target",
    );
  });

  for (const strategy of ["merge", "squash", "rebase", "cherry-pick"] as const) {
    it(`lands by ${strategy} on the upstream, so that the result can be pushed`, async () => {
      const { main, integration, pushes } = await withColleague();
      pushes({ "b.txt": "theirs" });
      git(main, "fetch");
      assert.equal((await integration.integrate(["one"], { strategy })).error, null);
      assert.deepEqual(
        [read(main, "b.txt"), read(main, "a.txt")],
        ["theirs", lines({ 1: "mine" })],
      );
      assert.equal(git(main, "status", "--short"), "");
      git(main, "push");
    });
  }

  it("asks about a diverged target, and merges the upstream only with work that passes", async () => {
    const verify = [node("process.exit(fs.existsSync('b.txt') ? 1 : 0)")];
    const { main, integration, pushes, configure, leftovers } = await withColleague({ verify });
    pushes({ "b.txt": "theirs" });
    git(main, "fetch");
    commit(main, { "c.txt": "local" });
    const before = git(main, "rev-parse", "main");
    await rejectsWith(integration.integrate(["one"]), "target_diverged", /origin\/main/);
    assert.equal(
      (await integration.integrate(["one"], { diverged: "merge" })).error.code,
      "verify_failed",
    );
    assert.equal(git(main, "rev-parse", "main"), before);
    configure({});
    await wtaskJson(main, "integrate", "one", "--merge-upstream");
    assert.deepEqual(
      [read(main, "b.txt"), read(main, "c.txt"), leftovers()],
      ["theirs", "local", []],
    );
    git(main, "push");
  });

  it("does not count what was taken from a diverged upstream as the worktree's own", async () => {
    const { main, manager, integration, pushes } = await withColleague();
    commit((await manager.worktrees.create({ name: "two", from: "wt/one" })).path, { two: "" });
    pushes({ "b.txt": "1" });
    pushes({ "b.txt": "2" });
    await integration.updateFromTarget("one", { fetch: true, rebase: true });
    await integration.updateFromTarget("two", { rebase: true });
    commit(main, { "c.txt": "local" });
    const counts = async (name: string) =>
      /"ahead": ?(\d+),\s*"behind": ?(\d+)/
        .exec((await wtask(main, "status", name, "--json")).stdout)
        .slice(1)
        .map(Number);
    assert.deepEqual(await counts("one"), [1, 1]);
    assert.deepEqual(await counts("two"), [1, 0]);
  });

  it("names the update that resolves a conflict with a diverged upstream", async () => {
    const { main, pushes } = await withColleague();
    pushes({ "a.txt": lines({ 1: "theirs" }) });
    git(main, "fetch");
    commit(main, { "c.txt": "local" });
    const { stderr } = await wtask(main, "integrate", "one", "--merge-upstream");
    assert.match(stderr, /wtask update one --from origin\/main/);
  });

  for (const [how, follows, ...commands] of [
    ["is the renamed default branch", true, "branch -m main dev"],
    ["is pushed there", true, "switch -c dev origin/main", "config push.default upstream"],
    ["was only made from it", false, "switch -c dev origin/main"],
  ] as const) {
    it(`${follows ? "takes" : "leaves"} an upstream of another name if the target ${how}`, async () => {
      const { main, manager, integration, pushes } = await withColleague();
      for (const command of commands) git(main, ...command.split(" "));
      const { path, target } = await manager.worktrees.create({ name: "two", from: "dev" });
      assert.equal(target, "dev");
      commit(path, { two: "" });
      pushes({ "b.txt": "theirs" });
      await integration.updateFromTarget("two", { fetch: true });
      assert.equal(existsSync(join(path, "b.txt")), follows);
      pushes({ "c.txt": "theirs" });
      git(main, "fetch");
      assert.equal((await integration.integrate(["two"])).error, null);
      assert.equal(existsSync(join(main, "c.txt")), follows);
    });
  }

  it("counts a parent that landed there only for work that goes on top of it", async () => {
    const { main, manager, integration, pushes } = await withColleague();
    const { path } = await manager.worktrees.create({ name: "two", from: "wt/one" });
    commit(path, { "a.txt": lines({ 1: "mine too" }) });
    pushes({ "a.txt": lines({ 1: "mine" }) });
    git(main, "fetch");
    await rejectsWith(integration.integrate(["two"], { diverged: "local" }), "parent_not_landed");
    commit(main, { "c.txt": "local" });
    await rejectsWith(integration.integrate(["two"]), "target_diverged");
    assert.equal((await integration.integrate(["two"], { diverged: "merge" })).error, null);
    assert.equal(read(main, "a.txt"), lines({ 1: "mine too" }));
  });

  it("lands locally beside an upstream that conflicts", async () => {
    const { main, integration, pushes, warnings } = await withColleague();
    pushes({ "b.txt": "theirs", "d.txt": "theirs" });
    git(main, "fetch");
    commit(main, { "b.txt": "local" });
    await integration.updateFromTarget("one");
    assert.match(warnings.join(), /diverged/);
    const { error } = await integration.integrate(["one"], { diverged: "merge" });
    assert.deepEqual([error.code, error.details.files], ["upstream_conflict", ["b.txt"]]);
    await wtaskJson(main, "integrate", "one", "--local");
    assert.deepEqual(
      [read(main, "a.txt"), existsSync(join(main, "d.txt"))],
      [lines({ 1: "mine" }), false],
    );
  });
});

describe("a push after a rebase", () => {
  async function rebased() {
    const scenario = await withColleague();
    const { main, one, integration } = scenario;
    await integration.push("one");
    const old = git(one, "rev-parse", "HEAD");
    commit(main, { "c.txt": "local" });
    await integration.updateFromTarget("one", { rebase: true });
    return { ...scenario, old };
  }

  it("replaces the old commits only when told to", async () => {
    const { main, one, remote, integration, old } = await rebased();
    await rejectsWith(integration.push("one"), "push_rewritten", /one 1/);
    await rejectsWith(
      integration.push("one", { replace: git(main, "rev-parse", "main") }),
      "push_rewritten",
    );
    assert.equal(git(remote, "rev-parse", "wt/one"), old);
    assert.equal((await wtaskJson(main, "push", "one", "--replace")).replaced, old);
    assert.equal(git(remote, "rev-parse", "wt/one"), git(one, "rev-parse", "HEAD"));
  });

  it("never replaces a colleague's commit, fetched or not", async () => {
    const { main, other, remote, integration, pushes } = await rebased();
    git(other, "pull", "origin", "wt/one");
    pushes({ "b.txt": "theirs" }, "wt/one");
    await rejectsWith(integration.push("one", { replace: true }), "push_rejected", /cherry-pick/);
    git(main, "fetch");
    await rejectsWith(integration.push("one", { replace: true }), "push_rejected", /cherry-pick/);
    assert.equal(git(remote, "rev-parse", "wt/one"), git(other, "rev-parse", "HEAD"));
  });
});
