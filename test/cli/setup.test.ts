import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { makeRepository, read, temporaryFolder, write } from "../support/sandbox";
import { cliPath, wtask, wtaskJson } from "../support/wtask";

describe("wtask create and setup", () => {
  it("shows the base, and says what stays behind", async () => {
    const main = makeRepository();
    write(main, { "README.md": "Unfinished" });
    const { stdout, stderr } = await wtask(main, "create", "a");
    assert.match(stdout, /Base +main \([0-9a-f]{7}\)/);
    assert.match(stderr, /1 uncommitted file stays behind/);
    assert.doesNotMatch((await wtask(main, "create", "b", "--with-changes")).stderr, /behind/);
  });

  it("skips setup until it is approved, and reports a failed step beside the worktree", async () => {
    const main = makeRepository({ ".wtask.json": '{"setup": ["echo Installing", "exit 4"]}' });
    const skipped = await wtask(main, "create", "a");
    assert.deepEqual([skipped.code, /not approved/.test(skipped.stderr)], [0, true]);
    const unasked = await wtask(main, "approve");
    assert.deepEqual([unasked.code, unasked.stderr.includes("exit 4")], [3, true]);
    await wtaskJson(main, "approve", "--yes");

    const { code, stdout, stderr } = await wtask(main, "create", "b", "--json");
    const { error, worktree } = JSON.parse(stdout);
    assert.deepEqual(
      [code, error.code, error.step, worktree.health],
      [1, "setup_failed", "exit 4", "ok"],
    );
    assert.match(stderr, /^Installing/m);
    assert.equal((await wtaskJson(main, "create", "c", "--no-setup")).setup.state, "pending");
    assert.equal((await wtask(main, "setup", "c")).code, 1);
  });

  it("makes nothing when the configuration has a fault", async () => {
    const main = makeRepository({ ".wtask.json": '{"inclde": []}' });
    const { code, stderr } = await wtask(main, "create", "a");
    assert.deepEqual([code, existsSync(`${main}.worktrees`)], [2, false]);
    assert.match(stderr, /\.wtask\.json:1:2: .*"include"/);
  });

  it("writes a team file that the next worktree uses, and prints the variables", async () => {
    const main = makeRepository();
    write(main, { ".env": "A=1" });
    assert.deepEqual((await wtaskJson(main, "init")).include, ["/.env"]);
    const { path } = await wtaskJson(main, "create", "a");
    assert.equal(read(path, ".env"), "A=1");
    const { WTASK_PORT } = await wtaskJson(main, "env", "a");
    assert.match(
      (await wtask(path, "env")).stdout,
      new RegExp(`^export WTASK_PORT=${WTASK_PORT}$`, "m"),
    );
  });
});

describe("wtask shell-init", () => {
  const AFTER_DASHES = "wtask task add -- '-a b' > said";
  const posix = (shell: string) =>
    `eval "$(wtask shell-init ${shell})"; wtask -C . enter fix-it; pwd; wtask enter nope; echo "code $?"; ${AFTER_DASHES}`;
  const SHELLS: Record<string, string[]> = {
    bash: [
      "-c",
      `${posix("bash")}; COMP_WORDS=(wtask enter fi); COMP_CWORD=2; _wtask_complete; echo "\${COMPREPLY[@]}"`,
    ],
    zsh: [
      "-fc",
      `${posix("zsh")}; compadd() { print -l -- \${(M)@:#fi*}; }; words=(wtask enter fi); CURRENT=3; $_comps[wtask]`,
    ],
    fish: [
      "--no-config",
      "-c",
      `wtask shell-init fish | source; wtask -C . enter fix-it; pwd; wtask enter nope; echo "code $status"; ${AFTER_DASHES}; complete -C 'wtask enter fi'`,
    ],
    pwsh: [
      "-NoProfile",
      "-c",
      `wtask shell-init pwsh | Out-String | Invoke-Expression; wtask -C . enter fix-it; $PWD.Path; wtask enter nope; "code $LASTEXITCODE"; ${AFTER_DASHES}; (TabExpansion2 'wtask enter fi' 14).CompletionMatches.CompletionText`,
    ],
  };

  for (const [shell, args] of Object.entries(SHELLS)) {
    it(`changes directory and completes names in ${shell}`, async function () {
      if (process.platform === "win32" || !which.sync(shell, { nothrow: true })) this.skip();
      const main = makeRepository({}, "it's [$my] äpp");
      const { path } = await wtaskJson(main, "create", "fix-it");
      const home = temporaryFolder();
      writeFileSync(
        join(home, "wtask"),
        `#!/bin/sh\nexec '${process.execPath}' '${cliPath}' "$@"\n`,
        { mode: 0o755 },
      );
      const env = {
        ...process.env,
        HOME: home,
        PATH: home + delimiter + process.env.PATH,
        POWERSHELL_TELEMETRY_OPTOUT: "1",
        POWERSHELL_UPDATECHECK: "Off",
      };
      const { stdout, stderr } = spawnSync(shell, args, { cwd: main, env, encoding: "utf8" });
      assert.deepEqual(stdout.trimEnd().split("\n"), [path, "code 2", "fix-it"], stderr + stdout);
      assert.equal((await wtaskJson(main, "task", "show", "1")).subject, "-a b");
    });
  }
});
