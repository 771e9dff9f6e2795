import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import which from "which";
import { Git, type GitCall } from "../../../src/core/git/runner";
import { readStatus } from "../../../src/core/git/status";
import { WorktreeManager } from "../../../src/core/manager";
import { commit, eventually, git, installHook, itOnUnix } from "../../support/sandbox";
import { makeRepository, rejectsWith, temporaryFolder } from "../../support/sandbox";
import { withEnvironment, write } from "../../support/sandbox";

/** Arguments that make git run a shell script. */
const shell = (script: string) => ["-c", `alias.script=!${script}`, "script"];

function program(name: string, script: string, mode = 0o755) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode });
  return path;
}

describe("the git runner", () => {
  let main: string;
  let runner: Git;
  beforeEach(() => {
    main = makeRepository();
    runner = new Git({}, main);
  });

  it("waits for a ref that another git has locked", async () => {
    write(main, { ".git/refs/heads/topic.lock": "" });
    setTimeout(() => rmSync(join(main, ".git/refs/heads/topic.lock")), 400);
    await runner.run(["branch", "topic"]);
    assert.equal(git(main, "rev-parse", "topic"), git(main, "rev-parse", "main"));
  });

  it("fails on a silent exit code, unless the call expects it", async () => {
    commit(main, { "a.txt": "a" });
    const args = ["merge-base", "--is-ancestor", "HEAD", "HEAD~"];
    await rejectsWith(runner.run(args), "git_failed", /merge-base failed: exit code 1/);
    assert.equal((await runner.run(args, { expect: [0, 1] })).exitCode, 1);
  });

  itOnUnix("never takes a killed git for a silent success", async () => {
    await rejectsWith(runner.run(shell("kill -9 $PPID; :")), "git_failed");
    const killed = new Git({ gitPath: program("git", "kill -9 $$") }, main);
    await rejectsWith(readStatus(killed), "git_failed", /signal/);
  });

  it("passes binary data both ways, buffered or streamed", async () => {
    const input = randomBytes(3_000_000);
    const blob = await runner.text(["hash-object", "-w", "--stdin"], { input });
    assert.ok((await runner.run(["cat-file", "blob", blob])).stdout.equals(input));
    let streamed = Buffer.alloc(0);
    const consume = async (stdout) => void (streamed = await buffer(stdout));
    assert.equal((await runner.run(["cat-file", "blob", blob], { consume })).stdout.length, 0);
    assert.ok(streamed.equals(input));
  });

  it("closes the input when there is none", async () => {
    assert.match(await runner.text(["hash-object", "--stdin"]), /^e69de29/);
  });

  it("does not wait for a background job that holds the pipes", async () => {
    const gate = join(main, "gate");
    write(main, { gate: "" });
    installHook(main, "post-commit", "(while [ -e gate ]; do sleep 0.1; done) &");
    assert.match(await runner.text(["commit", "--allow-empty", "-m", "Hooked"]), /Hooked/);
    rmSync(gate);
  });

  it("takes text that looks like a dangerous option as text", async () => {
    const path = join(temporaryFolder(), "other");
    git(main, "worktree", "add", path);
    for (const reason of ["--upload-pack docs", "--template x", "--exec", "-c a.b=c", "-C"]) {
      await runner.run(["worktree", "lock", "--reason", reason, path]);
      assert.ok(git(main, "worktree", "list", "--porcelain").includes(`locked ${reason}`));
      await runner.run(["worktree", "unlock", path]);
    }
    await rejectsWith(runner.run(["rev-parse", "a\0b"]), "invalid_text");
  });

  it("passes the user's variables on, but not those that name a repository", async () => {
    const variables = {
      GIT_DIR: join(makeRepository(), ".git"),
      GIT_INDEX_FILE: "elsewhere",
      GIT_SSH_COMMAND: "my-ssh",
      EDITOR: "my-editor",
      GIT_CONFIG_PARAMETERS: "'my.key=value'",
    };
    await withEnvironment(variables, async () => {
      const echo = shell('echo "$GIT_SSH_COMMAND $EDITOR [$GIT_INDEX_FILE]"');
      assert.equal(await runner.text(echo), "my-ssh my-editor []");
      assert.equal(await runner.text(["config", "my.key"]), "value");
      assert.equal(await runner.text(["rev-parse", "--git-dir"]), ".git");
    });
  });

  it("leaves abbreviated options working in the user's hooks", async () => {
    assert.equal(await runner.text(shell("git branch --show-curr")), "main");
  });

  it("does not let a parent answer for a checkout that lost its link", async () => {
    write(main, { "nested/file": "" });
    await rejectsWith(readStatus(runner.inCheckout(join(main, "nested"))), "not_a_repository");
  });

  itOnUnix("tells a timeout from a cancellation", async () => {
    const slow = shell("touch started; exec sleep 20");
    const stopper = new AbortController();
    const running = runner.run(slow, { signal: stopper.signal });
    await eventually(() => existsSync(join(main, "started")));
    stopper.abort();
    await rejectsWith(running, "cancelled");
    await rejectsWith(runner.run(["version"], { signal: stopper.signal }), "cancelled");
    await rejectsWith(runner.run(slow, { timeoutMs: 50 }), "git_timeout");
  });

  it("reports each call", async () => {
    const calls: GitCall[] = [];
    await new Git({ onGitCall: (call) => calls.push(call) }, main).run(["version"]);
    assert.deepEqual(
      calls.map(({ args, cwd, exitCode }) => ({ args, cwd, exitCode })),
      [{ args: ["version"], cwd: main, exitCode: 0 }],
    );
  });

  describe("names the cause", () => {
    const openWith = (gitPath: string) => WorktreeManager.open(main, { gitPath });

    it("no git", () => rejectsWith(openWith(join(main, "no-git")), "git_not_found"));

    itOnUnix("git too old, wherever it is installed", async () => {
      const saying = (version: string) =>
        program(
          "gït (x86)",
          `[ "$1" = version ] && echo "git version ${version}" || exec "${which.sync("git")}" "$@"`,
        );
      await rejectsWith(openWith(saying("2.9.5")), "git_too_old", /2\.9\.5/);
      await rejectsWith(openWith(saying("2.38.1.windows.1")), "git_too_old");
      await openWith(saying("2.39.3 (Apple Git-146)"));
      await openWith(saying("3.0.0"));
    });

    itOnUnix("no permission", () =>
      rejectsWith(openWith(program("git", "", 0o644)), "no_permission"),
    );

    it("no folder", () => rejectsWith(WorktreeManager.open(join(main, "gone")), "folder_missing"));

    it("not a repository, in any language", () =>
      withEnvironment({ LANGUAGE: "de", LC_ALL: "C.UTF-8" }, () =>
        rejectsWith(WorktreeManager.open(temporaryFolder()), "not_a_repository"),
      ));

    it("dubious ownership", () =>
      withEnvironment({ GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" }, () =>
        rejectsWith(WorktreeManager.open(main), "dubious_ownership", /safe\.directory/),
      ));

    for (const file of ["HEAD", "config", "index", "packed-refs"]) {
      it(`a damaged ${file}`, async () => {
        git(main, "pack-refs", "--all");
        write(main, { [`.git/${file}`]: "[ torn\n" });
        const looking = WorktreeManager.open(main).then(() => readStatus(runner));
        await rejectsWith(looking, "damaged_metadata");
      });
    }
  });
});
