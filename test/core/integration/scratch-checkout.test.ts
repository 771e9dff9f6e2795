import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  commit,
  eventually,
  git,
  installHook,
  makeRepository,
  read,
  temporaryFolder,
  write,
} from "../../support/sandbox";
import { makeScenario, node } from "./scenario";

const emails = (main: string) => git(main, "log", "-1", "--format=%ae %ce", "main");

/** A verification that waits until the test lets it go on. */
function gate() {
  const folder = temporaryFolder().replaceAll("\\", "/");
  const script = `fs.writeFileSync('${folder}/in', ''); setInterval(() => fs.existsSync('${folder}/go') && process.exit(), 20)`;
  return {
    command: node(script),
    reached: () => eventually(() => existsSync(join(folder, "in"))),
    open: () => write(folder, { go: "" }),
  };
}

describe("an integration's checkout", () => {
  for (const strategy of ["merge", "squash", "rebase"] as const) {
    it(`keeps its ${strategy} through git gc, unlisted and unpublished`, async () => {
      const { command, reached, open } = gate();
      const { main, manager, integration, committed } = await makeScenario({ verify: [command] });
      await committed("one", { "b.txt": "b" });
      commit(main, { "later.txt": "l" });
      const mirror = temporaryFolder();
      git(mirror, "init", "--bare");

      const landing = integration.integrate(["one"], { strategy });
      await reached();
      git(main, "reflog", "expire", "--expire=now", "--all");
      git(main, "worktree", "prune");
      git(main, "gc", "--prune=now");
      git(main, "push", "--mirror", mirror);
      const names = (await manager.worktrees.list()).map(({ name }) => name);
      open();

      assert.ifError((await landing).error);
      assert.deepEqual(names, ["app", "one"]);
      assert.equal(read(main, "b.txt"), "b");
      assert.throws(() => git(mirror, "cat-file", "-e", git(main, "rev-parse", "main")));
      assert.deepEqual(readdirSync(join(main, ".git", "worktrees")), ["one"]);
      git(main, "fsck");
    });
  }

  it("keeps what it needs through a git gc during setup and in a hook", async () => {
    const gc = "git gc --quiet --prune=now";
    const { main, integration, committed } = await makeScenario({ setup: [gc], verify: [gc] });
    const one = await committed("one", { "b.txt": "b" });
    commit(main, { "later.txt": "l" });
    git(one, "merge", "main");
    commit(main, { "latest.txt": "l" });
    installHook(main, "post-commit", gc);
    assert.ifError((await integration.integrate(["one"], { strategy: "cherry-pick" })).error);
    assert.equal(read(main, "b.txt"), "b");
  });

  it("commits as the worktree's own identity, unless the target's checkout has one", async () => {
    const { main, integration, committed } = await makeScenario();
    git(main, "config", "extensions.worktreeConfig", "true");
    const one = await committed("one", { "b.txt": "b" });
    const two = await committed("two", { "c.txt": "c" });
    for (const path of [one, two]) git(path, "config", "--worktree", "user.email", "task@work");
    assert.ifError((await integration.integrate(["one"], { strategy: "squash" })).error);
    assert.equal(emails(main), "task@work task@work");

    git(main, "config", "--worktree", "user.email", "main@work");
    assert.ifError((await integration.integrate(["two"])).error);
    assert.equal(emails(main), "main@work main@work");
  });

  it("commits with the identity that is set for the target branch", async () => {
    const { main, integration, committed } = await makeScenario();
    write(main, { ".git/release": "[user]\nemail = release@work\n" });
    git(main, "config", "includeIf.onbranch:main.path", "release");
    await committed("one", { "b.txt": "b" });
    assert.ifError((await integration.integrate(["one"], { strategy: "squash" })).error);
    assert.equal(emails(main), "release@work release@work");
  });

  it("has the own settings of the target's checkout, but all of its files", async () => {
    const main = makeRepository({ "docs/a.md": "a", "src/a.js": "a" });
    const check =
      "fs.statSync('docs/a.md'); require('child_process').execSync('git config app.mode')";
    const { integration, committed } = await makeScenario({ verify: [node(check)] }, main);
    await committed("one", { "src/b.js": "b" });
    git(main, "sparse-checkout", "set", "src");
    git(main, "config", "--worktree", "app.mode", "strict");
    assert.ifError((await integration.integrate(["one"])).error);
  });
});
