import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commit, eventually, git, makeRepository, rejectsWith, write } from "../../support/sandbox";
import { dependingOn, itOffline, makeBehind } from "./following";

describe("packages", () => {
  async function withPullRequest(spare: string) {
    const scenario = await makeBehind(["npm ci"], spare);
    const { main, manager } = scenario;
    git(main, "remote", "add", "origin", makeRepository());
    git(main, "push", "origin", "main:refs/pull/7/head");
    const { path } = await manager.workflows.createReady({ name: "theirs", pr: "7" });
    return { ...scenario, theirs: path };
  }

  itOffline("are neither taken nor given by a pull request until it is trusted", async () => {
    if (process.platform === "win32") return;
    const { manager, integration, configure, theirs } = await withPullRequest("always");
    const kept = () => manager.spare.status().packages.length;
    configure({ setup: ["npm ci"], spare: "always", verify: ["true"] });
    commit(theirs, { "a.txt": "theirs" });
    await rejectsWith(manager.setup.installPackages("theirs"), "untrusted_code");
    const error = await integration.integrate(["theirs"]).then(
      (it) => it.error,
      (it) => it,
    );
    assert.deepEqual([error?.code, kept()], ["untrusted_code", 1]);

    await manager.workflows.createReady({ name: "ours" });
    assert.deepEqual([(await manager.setup.run("theirs")).skipped, kept()], ["untrusted", 2]);
    assert.ok(!existsSync(join(theirs, "node_modules")));
    let output = "";
    await manager.setup.run("theirs", { onOutput: (it) => (output += it) }, { trust: true });
    assert.match(output, /Reused the packages/);
  });

  itOffline("stay as they are while an untrusted blocker's lock file is held back", async () => {
    const { main, manager, warnings } = await withPullRequest("never");
    git(main, "switch", "--detach");
    commit(main, dependingOn("two"));
    git(main, "push", "origin", "HEAD:refs/pull/8/head");
    git(main, "switch", "main");
    const first = await manager.tasks.add({ subject: "Theirs" });
    const second = await manager.tasks.add({ subject: "Ours", blockedBy: [first.id] });
    await manager.worktrees.create({ name: "blocker", pr: "8", taskId: first.id });
    const { path } = await manager.workflows.createReady({ name: "early", taskId: second.id });
    await manager.tasks.complete(first.id);
    await manager.tasks.claim(second.id, "ann");
    assert.match(warnings.join(), /does not get the work of "blocker" until you trust/);
    assert.equal((await manager.worktrees.get("early")).packages, "current");
    assert.ok(existsSync(join(path, "node_modules/one")));
  });

  itOffline("do not follow while an agent's command runs", async () => {
    const { manager, integration, path, has, state, warnings } = await makeBehind();
    const wait = `fs.writeFileSync("db.log", "runs"); setInterval(() => fs.existsSync("stop") && process.exit(), 20)`;
    const running = manager.agents.runCommand("fix", { command: [process.execPath, "-e", wait] });
    try {
      await eventually(async () => (await manager.worktrees.get("fix")).used_by.length > 0);
      await integration.updateFromTarget("fix");
    } finally {
      write(path, { stop: "" });
      await running;
    }
    assert.deepEqual([has("two"), await state()], [false, "outdated"]);
    assert.match(warnings.join(), /They are in use by/);
  });
});
