import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { editLedger } from "../../support/manager";
import {
  commit,
  git,
  installHook,
  itOnUnix,
  read,
  rejectsWith,
  write,
} from "../../support/sandbox";
import { wtask } from "../../support/wtask";
import { lines, makeScenario } from "./scenario";

const outcomes = (results: { name: string; outcome: string; reason: { code: string } | null }[]) =>
  Object.fromEntries(results.map(({ name, outcome, reason }) => [name, reason?.code ?? outcome]));
const stateOf = (path: string) => git(path, "status", "--porcelain=v2", "--branch");

describe("updating all worktrees", () => {
  it("updates the clean ones, leaves the others untouched, and can be undone", async () => {
    const { main, integration, committed, edited } = await makeScenario();
    const paths = {
      apart: await committed("apart", { "b.txt": "b" }),
      fresh: await edited("fresh"),
      near: await committed("near", { "a.txt": lines({ 15: "near" }) }),
      clash: await committed("clash", { "a.txt": lines({ 1: "mine" }) }),
      dirty: await edited("dirty", { "a.txt": lines({ 15: "edited" }) }),
      secret: await edited("secret", { "local.env": "mine" }),
      busy: await edited("busy"),
    };
    write(main, { ".git/info/exclude": "*.env\n", "local.env": "theirs" });
    git(main, "add", "--force", "local.env");
    commit(main, { "a.txt": lines({ 1: "theirs" }) });
    editLedger(main, ({ worktrees }) => {
      worktrees.at(-1).agent = {
        name: "Claude",
        state: "running",
        lease: null,
        since: Date.now() / 1000,
      } as never;
    });
    const before = Object.values(paths).map(stateOf);
    assert.deepEqual(outcomes(await integration.updateAll()), {
      apart: "updated",
      fresh: "updated",
      near: "updated",
      clash: "update_conflict",
      dirty: "uncommitted_work",
      secret: "files_in_the_way",
      busy: "agent_at_work",
    });
    assert.deepEqual(Object.values(paths).map(stateOf).slice(3), before.slice(3));
    assert.equal(read(paths.secret, "local.env"), "mine");
    assert.equal(read(paths.near, "a.txt"), lines({ 1: "theirs", 15: "near" }));
    assert.equal(git(paths.fresh, "rev-parse", "HEAD"), git(main, "rev-parse", "HEAD"));
    assert.equal(
      git(paths.apart, "status", "--short") + git(paths.apart, "diff", "--name-only", "main"),
      "b.txt",
    );
    assert.equal(outcomes(await integration.updateAll()).apart, "up_to_date");

    assert.deepEqual(outcomes(await integration.undoUpdates()), {
      apart: "undone",
      fresh: "undone",
      near: "undone",
    });
    assert.deepEqual(Object.values(paths).map(stateOf), before);
  });

  it("keeps work that the target has reverted, and goes on after a squash", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "b.txt": "b" });
    const two = await committed("two", { "c.txt": "c" });
    git(main, "merge", "wt/one");
    git(main, "revert", "--no-edit", "HEAD");
    commit(main, { "c.txt": "c" });
    git(two, "rm", "c.txt");
    commit(two, { "d.txt": "d" });
    await integration.updateAll();
    assert.deepEqual(
      [read(one, "b.txt"), read(one, "c.txt"), existsSync(join(two, "c.txt"))],
      ["b", "c", false],
    );
  });

  it("updates a parent before its child", async () => {
    const { main, manager, integration, committed } = await makeScenario();
    await committed("lower", { "b.txt": "b" });
    const { path } = await manager.worktrees.create({ name: "upper", from: "wt/lower" });
    commit(path, { "c.txt": "c" });
    commit(main, { "d.txt": "d" });
    assert.deepEqual(outcomes(await integration.updateAll()), {
      lower: "updated",
      upper: "updated",
    });
    assert.equal(read(path, "d.txt"), "d");
  });

  it("leaves a rebase of which only one commit conflicts", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed(
      "one",
      { "a.txt": lines({ 1: "tried" }) },
      { "a.txt": lines(), "b.txt": "b" },
    );
    commit(main, { "a.txt": lines({ 1: "theirs" }) });
    const before = stateOf(one);
    assert.deepEqual(outcomes(await integration.updateAll({ rebase: true })), {
      one: "update_conflict",
    });
    assert.equal(stateOf(one), before);
  });

  itOnUnix("obeys hooks, signing and merge drivers", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "b.txt": "b" });
    commit(main, { "c.txt": "c" });
    const before = stateOf(one);
    installHook(main, "pre-merge-commit", "exit 1");
    assert.deepEqual(outcomes(await integration.updateAll()), { one: "hook_failed" });
    assert.deepEqual([stateOf(one), existsSync(join(one, "c.txt"))], [before, false]);

    rmSync(join(main, ".git/hooks/pre-merge-commit"));
    git(main, "config", "commit.gpgSign", "true");
    git(main, "config", "gpg.program", "false");
    assert.equal((await integration.updateAll())[0].outcome, "failed");
    assert.equal(stateOf(one), before);

    git(main, "config", "commit.gpgSign", "false");
    git(main, "config", "merge.mine.driver", "true");
    commit(one, { ".gitattributes": "a.txt merge=mine\n", "a.txt": lines({ 1: "mine" }) });
    commit(main, { "a.txt": lines({ 1: "theirs" }) });
    assert.deepEqual(outcomes(await integration.updateAll()), { one: "updated" });
    assert.equal(read(one, "a.txt"), lines({ 1: "mine" }));
  });
});

describe("undoing an update", () => {
  it("keeps uncommitted work, and refuses to drop a later commit or an edit", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "b.txt": "b" });
    await rejectsWith(integration.undoUpdates(["one"]), "nothing_to_undo");
    commit(main, { "c.txt": "c" });
    await integration.updateFromTarget("one", { rebase: true });
    write(one, { "b.txt": "edited", "c.txt": "edited" });
    await rejectsWith(integration.undoUpdates(["one"]), "files_in_the_way", /c\.txt/);
    git(one, "restore", "c.txt");
    await integration.undoUpdates(["one"]);
    assert.deepEqual([read(one, "b.txt"), existsSync(join(one, "c.txt"))], ["edited", false]);
    await integration.updateFromTarget("one", { commit: "Work" });
    commit(one, { "d.txt": "d" });
    await rejectsWith(integration.undoUpdates(["one"]), "nothing_to_undo", /later commits/);
  });

  it("takes several names, and undoes one whose conflicts were resolved", async () => {
    const { main, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": lines({ 1: "mine" }) });
    const two = await committed("two", { "b.txt": "b" });
    commit(main, { "a.txt": lines({ 1: "theirs" }) });
    const before = [one, two].map(stateOf);
    assert.equal((await wtask(main, "update", "two", "typo")).code, 2);
    const { code, stdout } = await wtask(main, "update", "one", "two", "--json");
    assert.deepEqual(
      [code, outcomes(JSON.parse(stdout).updates)],
      [1, { one: "conflicts", two: "updated" }],
    );
    commit(one, { "a.txt": lines({ 1: "both" }) });
    assert.equal((await wtask(main, "update", "--all", "--undo")).code, 0);
    assert.deepEqual([one, two].map(stateOf), before);
  });
});
