import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { commit, git, read, rejectsWith, temporaryFolder } from "../../support/sandbox";
import { withEnvironment, write } from "../../support/sandbox";
import { wtask, wtaskJson } from "../../support/wtask";

const SCRIPTS = {
  ".gitignore": ".env\n*.seen\n",
  "check.js": "process.exit(require('fs').existsSync('bug') ? 1 : 0)",
  "save.js": "require('fs').writeFileSync(process.argv[2], process.env.DB + ' ' + process.env.NEW)",
};

/** The branch `old` is from before the team had a file. */
async function approvedProject(settings: object) {
  const project = await makeProject(SCRIPTS);
  const { main, manager } = project;
  const pull = (next: object) => commit(main, { ".wtask.json": JSON.stringify(next) });
  const approve = () => manager.setup.approve(manager.setup.pendingApproval());
  git(main, "branch", "old");
  pull(settings);
  await approve();
  return { ...project, ...manager, pull, approve };
}

describe("an approved value", () => {
  const all = {
    setup: ["a"],
    teardown: ["b"],
    verify: ["c"],
    env: { A: "1" },
    agents: { x: ["x"] },
    disposable: ["cache/"],
    sweepAfterDays: 70,
    trashDays: 80,
  };

  it("holds on a branch without the file, until its removal is approved", async () => {
    const { main, setup, approve } = await approvedProject(all);
    const approved = setup.readConfig();
    git(main, "switch", "old");
    assert.deepEqual(setup.readConfig(), approved);
    assert.deepEqual(setup.pendingApproval().removed, all);
    git(main, "switch", "main");
    assert.equal(setup.pendingApproval(), null);

    git(main, "switch", "old");
    await approve();
    assert.deepEqual([setup.readConfig().verify, setup.pendingApproval()], [[], null]);
    git(main, "switch", "main");
    assert.deepEqual(setup.pendingApproval().settings, all);
  });

  it("holds when the file empties or changes it", async () => {
    const { setup, pull, approve } = await approvedProject(all);
    const approved = setup.readConfig();
    pull({ ...all, verify: [], env: {}, setup: ["z"], disposable: ["*"], agents: { x: ["z"] } });
    assert.deepEqual(setup.readConfig(), approved);
    await approve();
    const { verify, env, agents } = setup.readConfig();
    assert.deepEqual([verify, env, agents, setup.pendingApproval()], [[], {}, { x: ["z"] }, null]);
  });

  it("keeps its rank among the user's own files", async () => {
    const { main, setup } = await approvedProject({ verify: ["team"], teardown: ["team"] });
    write(main, { ".cursor/worktrees.json": '{"setup-worktree": ["cursor"]}' });
    await setup.approve(setup.pendingApproval());
    git(main, "switch", "old");
    await setup.updatePrivateConfig({ teardown: ["private"] });
    const XDG_CONFIG_HOME = temporaryFolder();
    write(XDG_CONFIG_HOME, { "wtask/config.json": '{"verify": ["user"], "setup": ["user"]}' });
    await withEnvironment({ XDG_CONFIG_HOME }, async () => {
      const config = setup.readConfig();
      assert.deepEqual(
        [config.verify, config.teardown, config.setup],
        [["team"], ["private"], ["user"]],
      );
      assert.deepEqual(setup.pendingApproval().removed, { verify: ["team"] });
    });
  });

  it("keeps work that fails verification off the target, whichever branch is out", async () => {
    const { main, worktrees, integration, pull } = await approvedProject({
      verify: ["node check.js"],
    });
    commit((await worktrees.create({ name: "a" })).path, { bug: "" });
    const before = git(main, "rev-parse", "main");
    git(main, "switch", "old");
    await rejectsWith(integration.verify("a"), "verify_failed");
    assert.equal((await integration.integrate(["a"])).error?.code, "verify_failed");
    assert.equal(git(main, "rev-parse", "main"), before);

    git(main, "switch", "main");
    pull({ verify: ["node -v"] });
    await rejectsWith(integration.verify("a"), "approval_needed");
    await rejectsWith(integration.integrate(["a"]), "approval_needed");
  });

  it("gives commands their variables while one more waits", async () => {
    const commands = { setup: ["node save.js setup.seen"], verify: ["node save.js verify.seen"] };
    const { agents, workflows, integration, pull, warnings } = await approvedProject({
      ...commands,
      env: { DB: "${name}" },
    });
    pull({ ...commands, env: { DB: "${name}", NEW: "1" } });
    const { path } = await workflows.createReady({ name: "a" });
    await agents.runCommand("a", { command: ["node", "save.js", "run.seen"] });
    assert.equal(read(path, "run.seen"), "a undefined");
    await integration.verify("a");
    for (const file of ["setup.seen", "verify.seen"]) assert.equal(read(path, file), "a undefined");
    assert.match(warnings.join(), /"env".*approv/);
  });

  it("still tears down while its change waits, and says so", async () => {
    const marks = temporaryFolder();
    const saving = (name: string) => ({ teardown: [`node save.js "${join(marks, name)}"`] });
    const { worktrees, removal, pull, warnings } = await approvedProject(saving("old"));
    await worktrees.create({ name: "a" });
    pull(saving("new"));
    await removal.remove("a");
    assert.deepEqual(
      ["old", "new"].map((name) => existsSync(join(marks, name))),
      [true, false],
    );
    assert.match(warnings.join(), /"teardown".*approved/);
  });

  it("is not replaced through the first-time question", async () => {
    const { main, setup } = await approvedProject({ setup: ["make"] });
    git(main, "switch", "old");
    commit(main, { "package-lock.json": "{}" });
    assert.equal(await setup.suggest(), null);
  });

  it("is named by the command that approves its removal", async () => {
    const { main } = await approvedProject({ verify: ["node check.js"] });
    git(main, "switch", "old");
    const unasked = await wtask(main, "approve");
    assert.match(unasked.stderr, /To be removed.*verify:.*node check\.js/s);
    assert.deepEqual((await wtaskJson(main, "approve", "--yes")).removed, {
      verify: ["node check.js"],
    });
  });
});
