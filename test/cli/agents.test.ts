import assert from "node:assert/strict";
import { execFileSync, execSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { configure, IDLE, node, projectWithTask } from "../core/agents/support";
import { makeProject } from "../support/manager";
import { eventually, git, itOnUnix, makeRepository, read } from "../support/sandbox";
import { hasEnded, temporaryFolder, withEnvironment, write } from "../support/sandbox";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

function withInput(cwd: string, args: string[], input: string) {
  const { child, finished } = startWtask(cwd, args);
  child.stdin.end(input);
  return finished;
}

describe("wtask run", () => {
  it("passes on input, output and the exit code, and has codes of its own", async () => {
    const { main } = await projectWithTask();
    const script =
      "process.stdin.pipe(process.stdout); console.error(process.argv[1]); process.exitCode = 2";
    const args = ["run", "fix", "--", ...node(script, "--", "--json")];
    assert.deepEqual(await withInput(main, args, "in"), {
      code: 2,
      stdout: "in",
      stderr: "--json\n",
    });
    const codeOf = async (...args) => (await wtask(main, "run", ...args)).code;
    assert.equal(await codeOf("fix", "--timeout", "0.1", "--", ...node(IDLE)), 124);
    assert.equal(await codeOf("nope", "--", "git", "status"), 125);
    assert.equal(await codeOf("fix"), 125);
    assert.equal(await codeOf("fix", "--shell", "--", "echo a && exit 9"), 9);
  });

  itOnUnix("passes a signal on to the whole tree", async () => {
    const { main } = await projectWithTask();
    const line = "trap 'exit 42' TERM; sleep 600 & echo $!; wait";
    const { child, finished } = startWtask(main, ["run", "fix", "--shell", "--", line]);
    await once(child.stdout, "readable");
    child.kill("SIGTERM");
    const { code, stdout } = await finished;
    assert.equal(code, 42);
    await hasEnded(Number(stdout));
  });
});

describe("wtask isolate", () => {
  it("leaves nothing of sixteen untouched runs at once", async () => {
    const main = makeRepository();
    const runs = await Promise.all(
      Array.from({ length: 16 }, () =>
        wtask(main, "isolate", "--", "git", "rev-parse", "--show-toplevel"),
      ),
    );
    for (const { code, stderr } of runs) assert.equal(code, 0, stderr);
    assert.equal(new Set(runs.map((it) => it.stdout)).size, 16);
    assert.ok(runs.every((it) => !existsSync(it.stdout.trim())));
    assert.equal(git(main, "for-each-ref", "--format=%(refname)"), "refs/heads/main");
    assert.equal((await wtaskJson(main, "list", "--all")).worktrees.length, 1);
    assert.deepEqual((await wtaskJson(main, "trash", "list")).trash, []);
  });

  it("prints only its own document on standard output with --json", async () => {
    const args = ["isolate", "--json", "--", ...node("console.log('from the command')")];
    const { stdout, stderr } = await wtask(makeRepository(), ...args);
    assert.deepEqual(JSON.parse(stdout), { exit_code: 0, worktree: null });
    assert.match(stderr, /from the command/);
  });

  it("keeps a worktree with a new file, an ignored one or a commit, and says what changed", async () => {
    const { main, manager } = await makeProject();
    for (const [command, change] of [
      [node("fs.writeFileSync('new.txt', ''); process.exitCode = 5"), /new\.txt/],
      [node("fs.writeFileSync('.env', 'a'); process.exitCode = 5"), /\.env/],
      [["git", "commit", "--allow-empty", "-m", "Work"], /1 commit/],
    ] as const) {
      const { code, stderr } = await wtask(main, "isolate", "--", ...command);
      const { status, ephemeral, path } = (await manager.worktrees.list()).at(-1);
      assert.deepEqual([code, status, ephemeral], [command[0] === "git" ? 0 : 5, "kept", true]);
      assert.ok(stderr.includes(path));
      assert.match(stderr, change);
    }
    assert.equal(git(main, "status", "--short", "--ignored"), "");
  });

  it("leaves a task as it was when nothing was done, and cleans up after a missing program", async () => {
    const { main, manager } = await makeProject();
    await manager.tasks.add({ subject: "Look" });
    const print = node("console.log(process.env.WTASK_TASK_ID)");
    assert.equal((await wtask(main, "isolate", "--task", "1", "--", ...print)).stdout, "1\n");
    const { status, worktree_state } = manager.tasks.get(1);
    assert.deepEqual([status, worktree_state], ["pending", "unbound"]);
    await manager.tasks.claim(1, "one");
    const failed = await wtask(main, "isolate", "--task=1", "--owner=one", "--", "no-such-program");
    assert.equal(failed.code, 125);
    assert.match(failed.stderr, /no-such-program/);
    assert.equal(manager.tasks.get(1).owner, "one");
    assert.equal((await manager.worktrees.list({ removed: true })).length, 1);
  });
});

describe("wtask agent", () => {
  const reporter = node(
    `child_process.execSync("wtask agent waiting", {cwd: os.tmpdir()}); ${IDLE}`,
  );
  async function projectWithAgent() {
    const { main, manager } = await makeProject();
    await manager.tasks.add({ subject: "Fix login" });
    configure(main, { agents: { reporter } });
    const state = async () => (await manager.worktrees.list())[1]?.agent?.state;
    return { main, manager, state, args: ["agent", "start", "--task", "1", "--agent", "reporter"] };
  }

  itOnUnix(
    "makes the worktree, hears the agent's hook, and leaves no lease when killed",
    async () => {
      const { main, manager, state, args } = await projectWithAgent();
      const { child, finished } = startWtask(main, args, { detached: true });
      await eventually(async () => (await state()) === "waiting");
      process.kill(-child.pid, "SIGKILL");
      await finished;
      await eventually(async () => (await state()) === "failed");
      assert.equal(
        (await manager.removal.remove("fix-login", { task: "release" })).status,
        "removed",
      );
    },
  );

  const withTmux = spawnSync("tmux", ["-V"]).status === 0 ? it : it.skip;
  withTmux("runs in tmux, where it outlives the command", async () => {
    const { main, manager, state, args } = await projectWithAgent();
    // A server of the test's own, with a socket path short enough for macOS.
    await withEnvironment({ TMUX_TMPDIR: temporaryFolder("/tmp"), TMUX: "" }, async () => {
      const { tmux_session } = await wtaskJson(main, ...args, "--tmux");
      try {
        await eventually(async () => (await state()) === "waiting");
        assert.deepEqual(await wtaskJson(main, ...args, "--tmux"), { tmux_session });
        assert.deepEqual(await wtaskJson(main, "agent", "stop", "fix-login"), {
          stopped: ["reporter"],
        });
        assert.equal(await state(), "stopped");
        assert.deepEqual((await manager.removal.verdict("fix-login")).at_risk, []);
      } finally {
        execFileSync("tmux", ["kill-session", "-t", `=${tmux_session}`]);
      }
    });
  });

  it("takes a hook's report in silence where there is no worktree", async () => {
    for (const folder of [makeRepository(), temporaryFolder()]) {
      assert.deepEqual(await wtask(folder, "agent", "waiting", "{}"), {
        code: 0,
        stdout: "",
        stderr: "",
      });
    }
  });
});

describe("wtask hook", () => {
  const hook = (verb, input) => withInput(temporaryFolder(), ["hook", verb], JSON.stringify(input));

  it("creates with setup, never discards, and removes so that it can be undone", async () => {
    const { main, manager } = await makeProject();
    configure(main, { setup: ["echo setting up"] });
    const created = await hook("create", { cwd: main, name: "oak", session_id: "1" });
    const { path } = await manager.worktrees.get("oak");
    assert.equal(created.stdout, `${path}\n`);
    assert.match(created.stderr, /setting up/);
    await manager.tasks.add({ subject: "Task" });
    await manager.tasks.bind(1, "oak");
    await manager.tasks.claim(1, "one");

    const remove = () => hook("remove", { cwd: path, worktree_path: path });
    write(path, { "work.txt": "mine" });
    assert.equal((await remove()).code, 3);
    git(path, "add", ".");
    git(path, "commit", "-m", "Work");
    assert.deepEqual(
      [(await remove()).code, existsSync(path), (await remove()).code],
      [0, false, 0],
    );
    assert.equal(manager.tasks.get(1).status, "pending");
    assert.equal((await manager.removal.trash()).length, 1);

    assert.equal((await hook("create", { cwd: main, name: "oak" })).stdout, `${path}\n`);
    assert.equal(read(path, "work.txt"), "mine");
  });

  it("refuses input that it cannot use", async () => {
    const main = makeRepository();
    for (const input of ["", "{", "null", '{"name": 3}', '{"name": "../a"}']) {
      assert.equal((await withInput(main, ["hook", "create"], input)).code, 2, input);
    }
    assert.equal((await hook("remove", { worktree_path: main })).code, 3);
    assert.deepEqual(readdirSync(join(main, "..")), ["app"]);
  });

  itOnUnix("installs commands that work without wtask on the PATH", async () => {
    const main = makeRepository();
    const { file } = await wtaskJson(main, "hook", "install");
    const { command } = JSON.parse(read(file)).hooks.WorktreeCreate[0].hooks[0];
    const input = JSON.stringify({ cwd: main, name: "elm" });
    const path = execSync(command, { input, encoding: "utf8", stdio: "pipe" }).trim();
    assert.equal(git(path, "branch", "--show-current"), "wt/elm");
    assert.equal((await wtaskJson(main, "hook", "install")).changed, false);
  });
});
