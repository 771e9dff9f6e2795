// The command and all that it started are killed while a git is at work, with its locks taken.
// A seeded sample of such points is tried, and with WTASK_CRASH=all each, under reftable too.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { openManager } from "../../support/manager";
import { eventually, git, itOnUnix, read, temporaryFolder } from "../../support/sandbox";
import { withEnvironment } from "../../support/sandbox";
import { projectWithSubmodule } from "../../support/upkeep";
import { LAYOUTS } from "../whole/layouts";
import { recover } from "./recovery";
import { choose, everyStep, repeatable } from "./sampling";
import { create, projectWithWork, SCENARIOS, type Scenario } from "./scenarios";
import { canStrike, strike } from "./strike";

/** Succeeds at the chosen point: the nth time that one of this description is reached. */
const POINT = `point() {
  name=$(printf %s "$*" | tr -cs 'a-zA-Z' ' ' | cut -c 1-80); count=1
  until mkdir "$POINTS/$name #$count" 2>/dev/null; do count=$((count + 1)); done
  test "$name #$count" = "$KILL_AT"
}`;

/**
 * A git that may write no file dies at its first attempt, before it can clean up. One that writes
 * none is cut off in the middle of its output.
 */
const WRAPPER = `verb=$(printf '%s\\n' "$@" | grep -E '^[a-z-]+$' | grep -v '^-' | head -n 1)
case $verb in version | rev-parse | for-each-ref | status | worktree) exec "$REAL_GIT" "$@";; esac
point "git $verb" || exec "$REAL_GIT" "$@"
(ulimit -c 0; ulimit -f 0; exec "$REAL_GIT" "$@") | head -c 1
kill -9 0`;

const SCRIPTS = {
  git: WRAPPER,
  "reference-transaction": `refs=$(cut -d ' ' -f 3 | head -n 1 | sed 's,\\(refs/wtask.trash\\).*,\\1,')
if point "refs $1 $refs"; then kill -9 0; fi`,
  "post-index-change": "if point index written; then kill -9 0; fi",
  filter: `if point "$@"; then kill -9 0; fi; exec cat`,
};

let tools: string;

/** Runs `work` with the wrapper, hooks and filter in place. Returns the points that it reached too. */
async function withPoints<T>(point: string, work: () => Promise<T>) {
  if (!tools) {
    tools = temporaryFolder();
    for (const [name, script] of Object.entries(SCRIPTS)) {
      writeFileSync(join(tools, name), `#!/bin/sh\n${POINT}\n${script}\n`, { mode: 0o755 });
    }
    writeFileSync(join(tools, "attributes"), "*.txt filter=strike\n");
    writeFileSync(
      join(tools, "config"),
      `${read(process.env.GIT_CONFIG_GLOBAL)}
      [core]\nhooksPath = ${tools}\nattributesFile = ${tools}/attributes
      [filter "strike"]\nsmudge = ${tools}/filter smudge %f`,
    );
  }
  const variables = {
    POINTS: temporaryFolder(),
    KILL_AT: point,
    REAL_GIT: execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim(),
    PATH: `${tools}${delimiter}${process.env.PATH}`,
    GIT_CONFIG_GLOBAL: join(tools, "config"),
  };
  const result = await withEnvironment(variables, work);
  return { result, points: readdirSync(variables.POINTS).sort() };
}

/** Without a point to kill at, it only lists them. */
async function killInside(scenario: Pick<Scenario, "sandbox" | "main" | "args">, point = "") {
  const { result, points } = await withPoints(point, () => strike(scenario, scenario.args, "kill"));
  assert.equal(
    result.killed,
    point !== "",
    `The kill did not strike as planned.\n${result.stderr}`,
  );
  assert.equal(result.succeeded, !result.killed, result.stderr);
  return { succeeded: result.succeeded, points };
}

const FORMATS = everyStep ? ["files", "reftable"] : ["files"];

for (const format of FORMATS) {
  for (const [name, prepare] of Object.entries(SCENARIOS)) {
    if (name.endsWith("across disks")) continue;
    describe(`${name}, killed inside git (${format})`, function () {
      this.timeout(everyStep ? 0 : 300_000);

      it("loses nothing and leaves no lock", async function () {
        if (!canStrike("kill") || (format === "reftable" && !LAYOUTS.reftable())) this.skip();
        const anew = await repeatable(() =>
          withEnvironment({ GIT_DEFAULT_REF_FORMAT: format }, () => prepare("")),
        );
        const { points } = await killInside(await anew());
        // Where a ref is locked there is the most to go wrong.
        const locked = points.filter((point) => point.startsWith("refs prepared"));
        const failures: string[] = [];
        for (const point of new Set([...(await choose(locked, 2)), ...(await choose(points, 1))])) {
          const scenario = await anew();
          try {
            const { succeeded } = await killInside(scenario, point);
            await scenario.check(await recover(scenario.main), succeeded);
          } catch (error) {
            failures.push(`At ${point}: ${error.message}`);
          }
        }
        if (everyStep) this.test.title += ` at any of ${points.length} points`;
        assert.ok(failures.length === 0, failures.join("\n\n"));
      });
    });
  }
}

describe("a checkout that is killed", () => {
  const POINTS = {
    "leaves no file cut short": [() => create(), "git reset #1"],
    "in a target leaves no new folder": [() => SCENARIOS.integrate(""), "smudge src new txt #3"],
  } as const;
  for (const [title, [prepare, point]] of Object.entries(POINTS)) {
    itOnUnix(title, async () => {
      const scenario = await prepare();
      assert.equal((await killInside(scenario, point)).succeeded, false);
      await scenario.check(await recover(scenario.main), false);
    });
  }

  itOnUnix("leaves no file of an older spare", async () => {
    // A spare is only taken under the attributes that it was made under.
    const { result: scenario } = await withPoints("", () => create({ spare: true }));
    await killInside(scenario, "smudge new c txt #1");
    const path = `${scenario.main}.worktrees/fix`;
    assert.equal(read(path, "z.md"), "old\n");
    await scenario.check(await recover(scenario.main), false);
  });
});

describe("a lock that is found after a kill", () => {
  itOnUnix("is left to the user's git while that runs", async () => {
    const scenario = await SCENARIOS.integrate("");
    const { main } = scenario;
    assert.equal((await killInside(scenario, "refs prepared refs heads main #1")).succeeded, false);
    // Git holds the index for as long as the editor is open.
    const GIT_EDITOR = "read -r line <&3; false";
    const user = spawn("git", ["commit", "--all"], {
      cwd: main,
      env: { ...process.env, GIT_EDITOR },
      stdio: ["ignore", "ignore", "ignore", "pipe"],
    });
    const ended = once(user, "exit");
    const lock = join(main, ".git", "index.lock");
    try {
      await eventually(() => existsSync(lock));
      const { manager } = await openManager(main);
      const { problems } = await manager.upkeep.doctor({ fix: true });
      assert.match(problems[0].error, /index\.lock/);
      assert.ok(existsSync(lock));
    } finally {
      user.stdio[3].destroy();
      await ended;
    }
    await scenario.check(await recover(main), false);
  });

  itOnUnix("is cleared from the settings of a submodule that was moving", async () => {
    const { main } = await projectWithSubmodule();
    const moving = { main, sandbox: main, args: ["move", "fix", "../elsewhere"] };
    const last = (
      await killInside({ ...moving, args: ["move", "fix", "../between"] })
    ).points.findLast((point) => point.startsWith("git config"));
    assert.equal((await killInside(moving, last)).succeeded, false);
    const { path } = await (await recover(main)).worktrees.get("fix");
    assert.equal(git(join(path, "libs", "one"), "status", "--short"), "?? inner.txt");
  });

  itOnUnix("is cleared after a branch was being deleted", async () => {
    const { main, manager } = await projectWithWork();
    await manager.removal.remove("fix", { discard: true, task: "complete" });
    const tip = git(main, "rev-parse", "wt/fix");
    const deleting = { main, sandbox: main, args: ["delete-branch", "fix", "--discard"] };
    const { succeeded } = await killInside(deleting, "refs prepared refs heads wt fix #1");
    assert.equal(succeeded, false);
    await recover(main);
    assert.equal(git(main, "rev-parse", "wt/fix"), tip);
    git(main, "branch", "--delete", "--force", "wt/fix");
  });

  itOnUnix("is cleared after the trash was being emptied", async () => {
    const { main, manager } = await projectWithWork();
    await manager.removal.remove("fix", { discard: true, task: "complete" });
    const emptying = { main, sandbox: main, args: ["trash", "empty", "--yes"] };
    const { succeeded } = await killInside(emptying, "refs prepared refs wtask trash #1");
    assert.equal(succeeded, false);
    await (await recover(main)).removal.compactTrash();
    assert.equal(git(main, "for-each-ref", "refs/wtask*"), "");
  });
});
