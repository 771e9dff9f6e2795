import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../../src/core/manager";
import {
  cloneRepository,
  commit,
  git,
  installHook,
  itOnUnix,
  makeRepository,
} from "../../support/sandbox";
import { read, rejectsWith, temporaryFolder, write } from "../../support/sandbox";
import { lines, makeScenario, node } from "./scenario";

const HISTORIES = {
  merge: ["Merge branch 'wt/one' into main", "Later"],
  squash: ["Do one", "Later"],
  rebase: ["one 2", "one 1", "Later"],
  "cherry-pick": ["one 2", "one 1", "Later"],
};
const strategies = Object.keys(HISTORIES) as (keyof typeof HISTORIES)[];
const tip = (main: string) => git(main, "rev-parse", "main");
const outcomes = ({ integrations }) => integrations.map(({ outcome }) => outcome);

describe("integrate", () => {
  for (const strategy of strategies) {
    it(`lands by ${strategy}, verified on the result, and keeps unrelated edits`, async () => {
      const { main, manager, integration, committed, leftovers } = await makeScenario({
        setup: [node("fs.writeFileSync('.env', 'set up')")],
        verify: [node("for (const file of ['.env', 'b.txt', 'later.txt']) fs.statSync(file)")],
      });
      git(main, "config", "rebase.updateRefs", "true");
      const one = await committed("one", { "a.txt": lines({ 2: "one" }) }, { "b.txt": "b" });
      const head = git(one, "rev-parse", "HEAD");
      commit(main, { "later.txt": "l" }, "Later");
      write(main, { "README.md": "edited", "staged.txt": "s", "new.txt": "n" });
      git(main, "add", "staged.txt");
      const status = git(main, "status", "--porcelain");

      const { integrations, error } = await integration.integrate(["one"], { strategy });
      assert.ifError(error);
      assert.deepEqual(integrations, [
        {
          name: "one",
          path: one,
          target: "main",
          strategy,
          outcome: "landed",
          commit: tip(main),
          verified: true,
          upstream: null,
          waits_for: [],
          error: null,
        },
      ]);
      assert.deepEqual(git(main, "log", "--first-parent", "--format=%s").split("\n"), [
        ...HISTORIES[strategy],
        "Start",
      ]);
      assert.equal(read(main, "a.txt"), lines({ 2: "one" }));
      assert.equal(git(main, "status", "--porcelain"), status);
      assert.equal(git(main, "rev-parse", "wt/one"), head);
      const { at, ...recorded } = manager.tasks.get(1).integration;
      assert.deepEqual([recorded, at > 0], [{ target: "main", commit: tip(main), strategy }, true]);
      assert.deepEqual(leftovers(), []);
      if (strategy !== "merge") commit(main, { "latest.txt": "l" });
      assert.deepEqual(outcomes(await integration.integrate(["one"], { strategy })), [
        "nothing_new",
      ]);
    });

    it(`names the files of a conflict by ${strategy}, and leaves nothing behind`, async () => {
      const { main, manager, integration, committed, leftovers } = await makeScenario();
      await committed("one", { "a.txt": lines({ 2: "one" }) });
      commit(main, { "a.txt": lines({ 2: "main" }) });
      const state = () => [
        git(main, "for-each-ref"),
        git(main, "status", "--porcelain"),
        git(main, "worktree", "list"),
      ];
      const before = state();
      const { error } = await integration.integrate(["one"], { strategy });
      assert.deepEqual([error.code, error.details.files], ["integration_conflict", ["a.txt"]]);
      assert.deepEqual([state(), leftovers()], [before, []]);
      const { health, busy_with } = await manager.worktrees.get("one");
      assert.deepEqual([health, busy_with, manager.tasks.get(1).integration], ["ok", null, null]);
    });
  }

  it("holds back the second of two that pass alone and fail together", async () => {
    const verify = [
      node("if (fs.existsSync('one') && fs.existsSync('two')) throw 'both are here'"),
    ];
    const { main, integration, committed, leftovers } = await makeScenario({ verify });
    for (const name of ["one", "two", "three"]) await committed(name, { [name]: name });
    assert.equal((await integration.verify("two")).state, "passed");
    const report = await integration.integrate(["one", "two", "three"]);
    assert.deepEqual(outcomes(report), ["landed", "failed", "landed"]);
    assert.equal(report.error.code, "verify_failed");
    assert.match(String(report.error.details.output), /both are here/);
    assert.deepEqual([read(main, "one"), read(main, "three")], ["one", "three"]);
    assert.deepEqual([existsSync(join(main, "two")), leftovers()], [false, []]);
  });

  for (const [move, args] of Object.entries({
    forward: ["commit", "--allow-empty", "-m", "Meanwhile"],
    back: ["reset", "--hard", "HEAD~"],
  })) {
    it(`does not overwrite a target that moves ${move} during verification`, async () => {
      const { main, integration, committed } = await makeScenario({ verify: ["echo verifying"] });
      commit(main, { "later.txt": "l" });
      await committed("one", { "b.txt": "b" });
      let moved: string;
      const onOutput = (text: string) => {
        if (!text.includes("verifying")) return;
        git(main, ...args);
        moved = tip(main);
      };
      const { error } = await integration.integrate(["one"], {}, { onOutput });
      assert.deepEqual(
        [error.code, tip(main), git(main, "status", "--porcelain")],
        ["target_moved", moved, ""],
      );
    });
  }

  it("puts the files back when git refuses to move the branch", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": "one", "new/b.txt": "b" });
    rmSync(join(one, "README.md"));
    commit(one, { "README.md/inner.txt": "now a folder" });
    write(main, { "mine.txt": "m" });
    installHook(
      main,
      "reference-transaction",
      `test "$1" != prepared || ! grep -q refs/heads/main`,
    );
    const before = tip(main);
    assert.deepEqual(outcomes(await integration.integrate(["one"])), ["failed"]);
    assert.deepEqual([tip(main), git(main, "status", "--porcelain")], [before, "?? mine.txt"]);
    assert.equal(existsSync(join(main, "new")), false);
  });

  it("puts back files that were cut short, and keeps one that was edited meanwhile", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", {
      "a.txt": "x".repeat(9000),
      "empty.txt": "e",
      "README.md": "# One\nMore\n",
    });
    const damage = "printf %04096d 0 | tr 0 x > a.txt; : > empty.txt; echo '# One' > README.md";
    installHook(
      main,
      "reference-transaction",
      `if test "$1" = prepared && grep -q refs/heads/main; then ${damage}; exit 1; fi`,
    );
    assert.deepEqual(outcomes(await integration.integrate(["one"])), ["failed"]);
    assert.deepEqual(
      [git(main, "status", "--porcelain"), read(main, "README.md")],
      [" M README.md", "# One\n"],
    );
  });

  const OBSTACLES = {
    "an edit": [{ "a.txt": "theirs" }, "a.txt"],
    "an untracked file": [{ "b.txt": "theirs" }, "b.txt"],
    "an ignored file": [{ ".env": "theirs" }, ".env"],
    "an ignored file where a folder goes": [{ ".env/x": "theirs" }, ".env"],
    "an ignored folder where a file goes": [{ node_modules: "theirs" }, "node_modules/x/y.js"],
  } as const;
  for (const [what, [theirs, mine]] of Object.entries(OBSTACLES)) {
    it(`never overwrites ${what} in the target's checkout`, async () => {
      const { main, integration, committed } = await makeScenario();
      await committed("one", { ...theirs, ".gitignore": "" });
      write(main, { [mine]: "mine" });
      const before = tip(main);
      const { error } = await integration.integrate(["one"]);
      assert.deepEqual([error.code, error.details.files], ["files_in_the_way", [mine]]);
      assert.deepEqual([tip(main), read(main, mine)], [before, "mine"]);
    });
  }

  it("never overwrites or misspells a file whose name is not UTF-8", async function () {
    if (process.platform !== "linux") this.skip();
    const { main, integration, edited } = await makeScenario();
    const fileIn = (folder: string) =>
      Buffer.concat([Buffer.from(`${folder}/caf`), Buffer.of(0xe9)]);
    const one = await edited("one");
    writeFileSync(fileIn(one), "theirs");
    commit(one, {});
    await rejectsWith(integration.apply("one"), "cannot_apply");
    write(main, { ".git/info/exclude": "caf*" });
    writeFileSync(fileIn(main), "mine");
    assert.equal((await integration.integrate(["one"])).error?.code, "files_in_the_way");
    rmSync(fileIn(main));
    assert.deepEqual(outcomes(await integration.integrate(["one"])), ["landed"]);
  });

  it("never overwrites an edit that git status hides", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "a.txt": "theirs", "b.txt": "b" });
    git(main, "update-index", "--assume-unchanged", "a.txt");
    write(main, { "a.txt": "mine" });
    assert.deepEqual(outcomes(await integration.integrate(["one"])), ["failed"]);
    assert.deepEqual([read(main, "a.txt"), git(main, "status", "--porcelain")], ["mine", ""]);
  });

  it("leaves a target alone that is being rebased", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "b.txt": "b" });
    assert.throws(() => git(main, "rebase", "--root", "--exec", "exit 1"));
    assert.equal((await integration.integrate(["one"])).error.code, "operation_paused");
  });

  it("leaves a target alone that is being bisected", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "b.txt": "b" });
    for (const text of ["1", "2", "3"]) commit(main, { "later.txt": text });
    git(main, "bisect", "start", "main", "main~3");
    assert.equal((await integration.integrate(["one"])).error?.code, "operation_paused");
  });

  it("lands on a file that was touched but not changed", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "a.txt": "new" });
    utimesSync(join(main, "a.txt"), 1, 1);
    assert.ifError((await integration.integrate(["one"])).error);
    assert.equal(read(main, "a.txt"), "new");
  });

  it("refuses uncommitted work, unless told to commit or to leave it", async () => {
    const { main, integration, committed, warnings } = await makeScenario();
    write(await committed("one", { "b.txt": "b" }), { "c.txt": "c" });
    await rejectsWith(integration.integrate(["one"]), "uncommitted_work", /c\.txt/);
    const { integrations } = await integration.integrate(["one"], { leaveUncommitted: true });
    assert.deepEqual([integrations[0].verified, existsSync(join(main, "c.txt"))], [false, false]);
    assert.match(warnings.join(), /uncommitted work, which was not merged/);
    await integration.integrate(["one"], { commit: "#1 --amend" });
    assert.deepEqual(
      [read(main, "c.txt"), git(main, "log", "-1", "--format=%s")],
      ["c", "#1 --amend"],
    );
  });

  it("runs the user's hooks after setup, and a refusing hook stops it", async () => {
    const { main, integration, committed } = await makeScenario({
      setup: [node("fs.writeFileSync('.env', 'Hooked: yes')")],
    });
    await committed("one", { "b.txt": "b" });
    const before = commit(main, { "later.txt": "l" });
    installHook(main, "commit-msg", `cat .env >> "$1"`);
    installHook(main, "pre-merge-commit", "echo not today >&2; exit 1");
    assert.match((await integration.integrate(["one"])).error.message, /not today/);
    assert.equal(tip(main), before);
    await integration.integrate(["one"], { strategy: "squash" });
    assert.match(git(main, "log", "-1", "--format=%B"), /^one 1\s+Hooked: yes$/);
  });

  it("runs hooks from an ignored folder of the checkout, as Husky keeps them", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "b.txt": "b" });
    write(main, {
      ".husky/_/.gitignore": "*",
      ".husky/_/pre-commit": "#!/bin/sh\necho linted >&2; exit 1",
    });
    chmodSync(join(main, ".husky/_/pre-commit"), 0o755);
    git(main, "config", "core.hooksPath", ".husky/_");
    const { error } = await integration.integrate(["one"], { strategy: "squash" });
    assert.match(error?.message ?? "", /linted/);
  });

  it("waits for another git to let go of the target's index", async () => {
    const { main, committed } = await makeScenario();
    await committed("one", { "b.txt": "b" });
    utimesSync(join(main, "a.txt"), 1, 1);
    write(main, { ".git/index.lock": "" });
    const { integration } = await WorktreeManager.open(main, {
      onGitCall: ({ exitCode }) => exitCode === 128 && rmSync(join(main, ".git/index.lock")),
    });
    assert.deepEqual(outcomes(await integration.integrate(["one"])), ["landed"]);
  });

  itOnUnix("signs its commits as the user has set", async () => {
    const { main, integration, committed } = await makeScenario();
    for (const name of strategies) await committed(name, { [name]: name });
    commit(main, { "later.txt": "l" });
    const signer = join(temporaryFolder(), "signer");
    const script = `cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo '-----BEGIN PGP SIGNATURE-----'`;
    write(join(signer, ".."), { signer: `#!/bin/sh\n${script}\n` });
    chmodSync(signer, 0o755);
    git(main, "config", "gpg.program", signer);
    git(main, "config", "commit.gpgSign", "true");
    for (const strategy of strategies) {
      assert.deepEqual(outcomes(await integration.integrate([strategy], { strategy })), ["landed"]);
      assert.match(git(main, "cat-file", "commit", "main"), /^gpgsig /m);
    }
  });

  it("picks only the new commits the second time", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "a.txt": lines({ 2: "first" }) });
    commit(main, { "later.txt": "l" });
    await integration.integrate(["one"], { strategy: "cherry-pick" });
    commit(one, { "a.txt": lines({ 2: "second" }) });
    assert.ifError((await integration.integrate(["one"], { strategy: "cherry-pick" })).error);
    assert.equal(read(main, "a.txt"), lines({ 2: "second" }));
  });

  it("refuses to drop what a merge commit changed", async () => {
    const { main, integration, committed } = await makeScenario();
    const one = await committed("one", { "b.txt": "b" });
    commit(main, { "later.txt": "l" });
    git(one, "merge", "--no-commit", "main");
    commit(one, { "fix.txt": "made while merging" });
    const { error } = await integration.integrate(["one"], { strategy: "cherry-pick" });
    assert.deepEqual([error.code, error.details.files], ["merge_commits", ["fix.txt"]]);
  });

  it("stops when cancelled, and leaves nothing behind", async () => {
    const { main, integration, committed, leftovers } = await makeScenario({
      verify: [node("console.log('go'); setInterval(() => {}, 99)")],
    });
    await committed("one", { "b.txt": "b" });
    const [before, stopper] = [tip(main), new AbortController()];
    const onOutput = (text: string) => text.includes("go") && stopper.abort();
    const { error } = await integration.integrate(
      ["one"],
      {},
      { signal: stopper.signal, onOutput },
    );
    assert.deepEqual([error.code, tip(main), leftovers()], ["cancelled", before, []]);
  });

  it("lands on another branch, and rejects one that is no local branch", async () => {
    const { main, integration, committed } = await makeScenario();
    await committed("one", { "b.txt": "b" });
    git(main, "branch", "release");
    for (const into of ["nowhere", "main~0", "wt", "--all"])
      await rejectsWith(integration.integrate(["one"], { into }), "no_target");
    await rejectsWith(integration.integrate(["one"], { into: "wt/one" }), "own_branch");
    await integration.integrate(["one"], { into: "release" });
    assert.deepEqual(
      [git(main, "show", "release:b.txt"), existsSync(join(main, "b.txt"))],
      ["b", false],
    );
  });

  const LAYOUTS = {
    bare: () => cloneRepository(makeRepository(), "--bare"),
    "SHA-256": () => makeRepository({}, "app", "--object-format=sha256"),
    reftable: () => makeRepository({}, "app", "--ref-format=reftable"),
    "separate-git-dir": () =>
      makeRepository({}, "我的 (app)", `--separate-git-dir=${temporaryFolder()}`),
  };
  for (const [layout, make] of Object.entries(LAYOUTS)) {
    it(`works in a ${layout} repository`, async function () {
      if (
        layout === "reftable" &&
        /2\.(39|4[0-4])\./.test(String(execFileSync("git", ["version"])))
      )
        this.skip();
      const { main, integration, committed, edited } = await makeScenario(
        { verify: ["git diff --exit-code HEAD"] },
        make(),
      );
      for (const name of strategies) await committed(name, { [name]: name });
      await edited("other", { merge: "other" });
      assert.equal((await integration.conflicts()).conflicts.length, 1);
      for (const strategy of strategies) {
        assert.ifError((await integration.integrate([strategy], { strategy })).error);
        assert.equal(git(main, "show", `main:${strategy}`), strategy);
      }
      git(main, "fsck");
    });
  }
});
