import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../../src/core/system/programs";
import { git, rejectsWith, temporaryFolder, withEnvironment, write } from "../../support/sandbox";
import { describeOn, makeHostedProject } from "./support";

describeOn("github", "doing without the host", () => {
  it("starts no program for a remote elsewhere, whatever it is called", async () => {
    const { host, main, forge, pushed, refreshed } = await makeHostedProject("github");
    await pushed("fix");
    for (const address of [host.bare, "git@github.example.test:acme/app.git"]) {
      git(main, "remote", "set-url", "origin", address);
      assert.equal((await refreshed("fix")).pr_unknown, null);
      assert.deepEqual([await forge.available(), await forge.takeHint()], [null, null]);
      await rejectsWith(forge.openPullRequest("fix"), "no_host");
    }
    assert.equal(host.starts, 0);
  });

  it("is turned off by the user's setting, which the team's file cannot undo", async () => {
    const { host, main, forge, pushed, refreshed } = await makeHostedProject("github");
    await pushed("fix");
    host.addPull({ branch: "wt/fix" });
    const { url } = (await refreshed("fix")).pr!;
    const home = temporaryFolder();
    write(home, { "wtask/config.json": '{"forge": false}' });
    write(main, { ".wtask.json": '{"forge": true}' });
    await withEnvironment({ XDG_CONFIG_HOME: home }, async () => {
      assert.equal((await refreshed("fix")).pr, null);
      await rejectsWith(forge.lookUp(url.replace("pull", "issues")), "no_host", /"forge"/);
    });
    assert.equal(host.starts, 1);
  });

  it("gives one hint if the program is missing", async () => {
    const { forge, pushed, refreshed, warnings } = await makeHostedProject("github");
    await pushed("fix");
    const onlyGit = temporaryFolder();
    symlinkSync(findProgram("git")!, join(onlyGit, "git"));
    await withEnvironment({ PATH: onlyGit }, async () => {
      assert.match((await forge.takeHint()) ?? "", /^With gh/);
      assert.equal(await forge.takeHint(), null);
      assert.equal((await refreshed("fix")).pr_unknown, null);
      await rejectsWith(forge.lookUp("1"), "no_host_program");
    });
    assert.deepEqual(warnings, []);
  });
});
