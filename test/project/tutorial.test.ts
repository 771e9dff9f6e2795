import { marked } from "marked";
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { projectRoot } from "../../scripts/project";
import { git, itOnUnix, read, temporaryFolder, write } from "../support/sandbox";
import { cliPath } from "../support/wtask";

describe("the tutorial", () => {
  itOnUnix("prints what the page shows, and ends with both tasks merged", () => {
    const steps = readSteps();
    const home = temporaryFolder();
    const results = runInOneShell(steps, home);

    for (const [index, { command, output }] of steps.entries()) {
      const result = results[index];
      assert.deepEqual(
        { command, output: withoutHashes(result.output), failed: result.failed },
        { command, output: withoutHashes(output), failed: output.startsWith("error:") },
      );
    }
    const shop = join(home, "shop");
    assert.equal(
      git(shop, "log", "--no-merges", "--format=%s", "main").split("\n").sort().join(", "),
      "Fix the greeting, Lower the shipping, Open the shop",
    );
    assert.equal(git(shop, "status", "--porcelain"), "");
    assert.equal(git(shop, "worktree", "list").split("\n").length, 1);
  });
});

/** The `$` lines of the console blocks, each with the lines below it. Installing is packaging's test. */
function readSteps() {
  return marked
    .lexer(read(projectRoot, "docs", "tutorial.md"))
    .flatMap((token) => (token.type === "code" && token.lang === "console" ? [token.text] : []))
    .flatMap((block: string) => block.split(/^\$ /m).slice(1))
    .map((step) => {
      const [command, ...output] = step.split("\n");
      return { command, output: output.join("\n").trimEnd() };
    });
}

// One shell, so that a `cd` holds for the commands after it.
function runInOneShell(steps: { command: string }[], home: string) {
  const bin = temporaryFolder();
  write(bin, { wtask: '#!/bin/sh\nexec "$TUTORIAL_NODE" "$TUTORIAL_CLI" "$@"\n' });
  chmodSync(join(bin, "wtask"), 0o755);
  const script = steps.map(({ command }) => `${command}\nprintf '\\0%s\\0' $?`).join("\n");
  const printed = execFileSync("sh", ["-c", `exec 2>&1\n${script}`], {
    cwd: home,
    encoding: "utf8",
    env: {
      ...process.env,
      HOME: home,
      PATH: bin + delimiter + process.env.PATH,
      FORCE_COLOR: undefined,
      TUTORIAL_NODE: process.execPath,
      TUTORIAL_CLI: cliPath,
    },
  });
  return [...printed.replaceAll(home, "~").matchAll(/([^\0]*)\0(\d+)\0/g)].map(
    ([, output, code]) => ({ output: output.trimEnd(), failed: code !== "0" }),
  );
}

function withoutHashes(text: string) {
  return text.replaceAll(/\b[0-9a-f]{7,40}\b/g, "HASH");
}
