import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import which from "which";
import { makeRepository, temporaryFolder, write } from "../support/sandbox";
import { cliPath, wtask, wtaskJson } from "../support/wtask";

describe("wtask shell-init", () => {
  const SHELLS = {
    bash: {
      args: ["-c"],
      load: 'eval "$(wtask shell-init bash)"',
      complete:
        'COMP_WORDS=(wtask enter fi); COMP_CWORD=2; _wtask_complete; echo "${COMPREPLY[@]}"',
    },
    zsh: {
      args: ["-fc"],
      load: 'eval "$(wtask shell-init zsh)"',
      complete:
        "compadd() { print -l $@; }; words=(wtask enter fi); CURRENT=3; PREFIX=fi; $_comps[wtask]",
    },
    fish: {
      args: ["--no-config", "-c"],
      load: "wtask shell-init fish | source",
      code: "$status",
      complete: "complete -C 'wtask enter fi'",
    },
    pwsh: {
      args: ["-NoProfile", "-c"],
      load: "wtask shell-init pwsh | Out-String | Invoke-Expression; [Console]::OutputEncoding = [Text.UTF8Encoding]::new()",
      code: "$LASTEXITCODE",
      complete: "(TabExpansion2 'wtask enter fi' 14).CompletionMatches.CompletionText",
    },
  };

  for (const [shell, words] of Object.entries(SHELLS)) {
    it(`follows a worktree, and completes names, in ${shell}`, async function () {
      if (process.platform === "win32" || !which.sync(shell, { nothrow: true })) this.skip();
      const main = makeRepository({ "apps/web/a": "" }, "it's [$my] äpp");
      write(main, { ".git/wtask/config.json": JSON.stringify({ env: { DB: "${name}'s \\ $ä" } }) });
      const { path } = await wtaskJson(main, "create", "fix-it");
      const other = await wtaskJson(main, "create", "other");
      const home = temporaryFolder();
      const launcher = `#!/bin/sh\nexec '${process.execPath}' '${cliPath}' "$@"\n`;
      writeFileSync(join(home, "wtask"), launcher, { mode: 0o755 });
      const env = {
        ...process.env,
        DB: "main",
        HOME: home,
        TMPDIR: home,
        PATH: home + delimiter + process.env.PATH,
        POWERSHELL_TELEMETRY_OPTOUT: "1",
        POWERSHELL_UPDATECHECK: "Off",
      };
      const show = "printenv DB";
      // PowerShell looks at its folder when it shows the prompt.
      const cd = (folder: string) =>
        `cd ${folder}${shell === "pwsh" ? "; $null = prompt" : ""}; ${show}`;
      const steps = [
        [words.load],
        [words.complete, "fix-it"],
        ["wtask task add -- '-a b'", "Added #1 -a b"],
        [`wtask enter nope; echo "code ${"code" in words ? words.code : "$?"}"`, "code 2"],
        ['echo "$(wtask enter fix-it)"', path],
        [`cd apps/web; wtask enter other > /dev/null; echo "$PWD"`, join(other.path, "apps/web")],
        [show, "other's \\ $ä"],
        [cd("../../.."), "main"],
        [cd("other"), "other's \\ $ä"],
        [cd("../fix-it"), "fix-it's \\ $ä"],
        ['wtask enter "$(printenv WTASK_MAIN)" > /dev/null; printenv DB WTASK_NAME', "main"],
        ['wtask -C . enter fix-it > /dev/null; echo "$PWD"', path],
        ['wtask rename fix-it fix-up > /dev/null; echo "$PWD"', path.replace(/it$/, "up")],
        [show, "fix-up's \\ $ä"],
        ['wtask remove > /dev/null; echo "$PWD"', main],
        [show, "main"],
      ];
      const script = steps.map(([line]) => line).join("; ");
      const options = { cwd: main, env, encoding: "utf8" } as const;
      const { stdout, stderr } = spawnSync(shell, [...words.args, script], options);
      const expected = steps.flatMap(([, ...output]) => output);
      assert.deepEqual(stdout.trimEnd().split("\n"), expected, stderr + stdout);
      assert.deepEqual(
        readdirSync(home).filter((name) => name.startsWith("wtask-cd")),
        [],
      );
    });
  }

  it("completes each argument with its own kind of value", async () => {
    const main = makeRepository();
    await wtask(main, "task", "add", "Fix");
    for (const name of ["live", "gone"]) await wtask(main, "create", name);
    await wtask(main, "remove", "gone");
    for (const [line, expected] of Object.entries({
      "enter ": "app live",
      "enter --op": "--open",
      "task bind ": "1",
      "task bind 1 l": "live",
      "restore-branch ": "gone",
      "keep --reason list ": "app live",
      "keep live ": "",
      "run live -- ": "",
      "create x --from wt/l": "wt/live",
      "integrate --strategy s": "squash",
      "help task cl": "claim",
    })) {
      const words = line.split(" ");
      const typed = `--typed=${words.pop()}`;
      const { candidates } = await wtaskJson(main, "complete", typed, "--", ...words);
      assert.equal(candidates.join(" "), expected, line);
    }
  });
});
