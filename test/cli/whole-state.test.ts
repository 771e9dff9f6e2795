import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { lines, makeScenario, node } from "../core/integration/scenario";
import { commit, read } from "../support/sandbox";
import { wtask, wtaskJson } from "../support/wtask";

describe("list --status", () => {
  it("says what is merged and verified, and on request what conflicts", async () => {
    const { main, committed, integration } = await makeScenario({ verify: [node("")] });
    await committed("landed", { "b.txt": "1\n" }, { "b.txt": "2\n" });
    await committed("rival", { "a.txt": lines({ 2: "rival" }) });
    await integration.integrate(["landed"], { strategy: "squash" });
    await integration.verify("rival");
    commit(main, { "a.txt": lines({ 2: "main" }) });
    const { stdout } = await wtask(main, "list", "--status");
    assert.match(stdout, /landed +active, merged /);
    assert.match(stdout, /rival +active, verified /);
    assert.match(
      (await wtask(main, "list", "--conflicts")).stdout,
      /rival +active, conflicts with main, verified/,
    );
  });
});

describe("integrate --remove", () => {
  it("lands, completes the task and removes", async () => {
    const { main, manager, committed } = await makeScenario();
    const path = await committed("fix", { "b.txt": "b\n" });
    const { removed } = await wtaskJson(main, "integrate", "fix", "--remove");
    assert.deepEqual([removed[0].status, existsSync(path)], ["removed", false]);
    assert.deepEqual([read(main, "b.txt"), manager.tasks.get(1).status], ["b\n", "completed"]);
  });

  it("removes nothing after a failure", async () => {
    const { main, committed } = await makeScenario({ verify: [node("process.exit(1)")] });
    const path = await committed("fix", { "b.txt": "b\n" });
    assert.equal((await wtask(main, "integrate", "fix", "--remove")).code, 1);
    assert.ok(existsSync(path));
  });

  it("says that the work landed when its worktree cannot go", async () => {
    const { main, manager, committed } = await makeScenario();
    await committed("fix", { "b.txt": "b\n" });
    await manager.upkeep.lock("fix", "");
    const { code, stdout, stderr } = await wtask(main, "integrate", "fix", "--remove");
    assert.match(`${code} ${stdout}${stderr}`, /^1 fix was merged into main.*cannot be removed/s);
  });

  it("leaves the task open if there is a commit that did not land", async () => {
    const { main, manager, committed, configure } = await makeScenario();
    const path = await committed("fix", { "b.txt": "b\n" });
    const edit = `${node("fs.writeFileSync(process.argv[1], 'late')")} "${join(path, "b.txt")}"`;
    configure({ verify: [edit, `git -C "${path}" commit --quiet --all --message late`] });
    await wtaskJson(main, "integrate", "fix", "--remove");
    assert.equal(manager.tasks.get(1).status, "pending");
  });

  it("leaves the task open if teardown commits", async () => {
    const teardown = [node("fs.writeFileSync('b.txt', 'late')"), "git commit -qam late"];
    const { main, manager, committed } = await makeScenario({ teardown });
    await committed("fix", { "b.txt": "b\n" });
    await wtaskJson(main, "integrate", "fix", "--remove");
    assert.equal(manager.tasks.get(1).status, "pending");
  });
});
