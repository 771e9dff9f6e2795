import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lines, makeScenario, node } from "../core/integration/scenario";
import { git, write } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

const namesOf = (list: { name: string }[]) => list.map(({ name }) => name);

describe("wtask with several worktrees", () => {
  it("integrate reports each failure, and heads each one's output with its name", async () => {
    const verify = [
      node("if (fs.existsSync('bad')) { console.log('it ' + 'broke'); process.exit(7) }"),
    ];
    const { main, committed } = await makeScenario({ verify });
    await committed("one", { "a.txt": lines({ 2: "one" }) });
    await committed("bad", { bad: "" });
    await committed("clash", { "a.txt": lines({ 2: "clash" }) });
    await committed("two", { two: "" });
    const { code, stdout, stderr } = await wtask(main, "integrate", "one", "bad", "clash", "two");
    assert.equal(code, 1);
    assert.match(
      stdout,
      /^one was merged.*\nbad was not merged.*\nclash was not merged.*\ntwo was merged/,
    );
    assert.match(stderr, /== bad ==[^]*it broke\s+== clash ==/);
    assert.match(stderr, /hint: Fix it.* wtask update bad[^]*hint: wtask update clash/);
    const { integrations } = JSON.parse(
      (await wtask(main, "integrate", "bad", "clash", "--json")).stdout,
    );
    assert.deepEqual(
      integrations.map(({ error }) => error.code),
      ["verify_failed", "integration_conflict"],
    );
    assert.match((await wtask(main, "list")).stdout, /bad +active, not merged/);
    assert.match((await wtask(main, "status", "bad")).stdout, /not merged.*exit code 7/);
  });

  it("remove and delete-branch go on past a refusal, and do nothing for a mistyped name", async () => {
    const { main, edited, committed } = await makeScenario();
    const paths = [
      await edited("one"),
      await edited("dirty", { x: "" }),
      await committed("two", { y: "" }),
    ];
    const remove = (...names: string[]) =>
      wtask(main, "remove", ...names, "--release-task", "--json");
    assert.equal((await remove("one", "tow")).code, 2);
    assert.ok(paths.every(existsSync));

    const partly = await remove("one", "dirty", "two", paths[0]);
    const { removed, failed, error } = JSON.parse(partly.stdout);
    assert.deepEqual(
      [partly.code, namesOf(removed), namesOf(failed), error.code],
      [1, ["one", "two"], ["dirty"], "work_at_risk"],
    );
    assert.deepEqual(paths.map(existsSync), [false, true, false]);
    assert.equal((await remove("one", "dirty")).code, 3);

    const branches = await wtask(main, "delete-branch", "two", "one");
    assert.equal(branches.code, 1);
    assert.match(branches.stderr, /two: .*not merged/);
    assert.match(branches.stdout, /^Deleted the branch wt\/one/);
    assert.equal(git(main, "branch", "--list", "wt/one", "wt/two").trim(), "wt/two");
  });

  it("diff --stat counts the lines of edited, renamed and binary files", async () => {
    const { main, edited } = await makeScenario();
    const path = await edited("one", { "new é.txt": "1\n2\n", "logo.png": Buffer.from([0, 1]) });
    git(path, "mv", "a.txt", "b.txt");
    write(path, { "b.txt": lines({ 2: "one" }) });
    const { files } = await wtaskJson(main, "diff", "one", "--stat");
    assert.deepEqual(
      files.map((it) => [it.path, it.insertions, it.deletions]),
      [
        ["b.txt", 1, 1],
        ["logo.png", null, null],
        ["new é.txt", 2, 0],
      ],
    );
    assert.match(
      (await wtask(main, "diff", "one", "--stat")).stdout,
      /a\.txt → b\.txt +\+1 +-1\n[^]*3 files changed, 3 insertions\(\+\), 1 deletion\(-\)/,
    );
  });

  it("clean takes the merged branches with it, and restore brings back both", async () => {
    const { main, committed } = await makeScenario();
    const one = await committed("one", { one: "" });
    await committed("open", { open: "" });
    git(main, "config", "branch.wt/one.description", "Mine");
    const tip = git(main, "rev-parse", "wt/one");
    await wtaskJson(main, "integrate", "one", "--strategy", "squash");
    assert.deepEqual((await wtaskJson(main, "clean", "--delete-branches")).deleted_branches, []);
    const { deleted_branches } = await wtaskJson(main, "clean", "--delete-branches", "--apply");
    assert.deepEqual(deleted_branches, ["wt/one"]);
    assert.equal(
      git(main, "for-each-ref", "--format=%(refname:short)", "refs/heads/wt"),
      "wt/open",
    );

    await wtaskJson(main, "restore", "one");
    assert.ok(existsSync(join(one, "one")));
    assert.deepEqual(
      [git(main, "rev-parse", "wt/one"), git(main, "config", "branch.wt/one.description")],
      [tip, "Mine"],
    );
  });
});
