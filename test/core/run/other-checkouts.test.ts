import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { closeClients, connect } from "../../mcp/client";
import { makeProject } from "../../support/manager";
import { commit, git, installHook, itOnUnix, read, write } from "../../support/sandbox";
import { makeRepository, temporaryFolder, withEnvironment } from "../../support/sandbox";
import { wtask } from "../../support/wtask";
import { configure, listen, node, projectWithTask } from "../agents/support";

const IGNORED = { ".gitignore": "node_modules/\npy/\n" };

/** What `activate` sets for a real environment in this folder. */
function activated(folder: string) {
  execFileSync("python3", ["-m", "venv", "--without-pip", folder]);
  return { VIRTUAL_ENV: folder, PATH: `${folder}/bin:${process.env.PATH}` };
}

async function seenBy({ manager }: Awaited<ReturnType<typeof makeProject>>, variables: object) {
  const heard = listen();
  const command = node("console.log(JSON.stringify(process.env))");
  await withEnvironment({ ...variables }, () =>
    manager.agents.runCommand("fix", { command }, heard),
  );
  return JSON.parse(heard.text);
}

describe("another checkout's packages", () => {
  afterEach(closeClients);

  itOnUnix("reach no setup, command, agent, tool, hook, verification or teardown", async () => {
    const { main, manager } = await makeProject(IGNORED);
    const log = join(temporaryFolder(), "log");
    const report = (who: string) => `echo "${who} [$VIRTUAL_ENV] $PATH" >> ${log}`;
    configure(main, {
      setup: [report("setup")],
      verify: [report("verify")],
      teardown: [report("teardown")],
      agents: { mine: ["sh", "-c", report("agent")] },
    });
    commit(main, {});
    const hooks = ["post-checkout", "pre-commit", "pre-push"];
    for (const hook of hooks) installHook(main, hook, report(hook));
    const remote = temporaryFolder();
    git(remote, "init", "--bare");
    git(main, "remote", "add", "origin", remote);

    await withEnvironment(activated(join(main, "py")), async () => {
      const { path } = await manager.worktrees.create({ name: "fix" });
      await manager.setup.run("fix");
      await manager.agents.runCommand("fix", { command: { shell: report("run") } });
      await manager.agents.startAgent("fix", "mine");
      await (await connect(main)).call("worktree_run", { name: "fix", command: report("tool") });
      write(path, { "new.txt": "" });
      git(path, "add", "--all");
      git(path, "commit", "--no-verify", "-m", "New");
      for (const args of [["verify"], ["push"], ["integrate", "--strategy=squash"], ["remove"]]) {
        const { code, stderr } = await wtask(main, ...args, "fix");
        assert.equal(code, 0, stderr);
      }
    });
    const lines = read(log).trim().split("\n");
    assert.deepEqual(
      new Set(lines.map((line) => line.split(" ")[0])),
      new Set([...hooks, "setup", "run", "agent", "tool", "verify", "teardown"]),
    );
    assert.deepEqual(
      lines.filter((line) => line.includes(join(main, "py"))),
      [],
    );
  });

  itOnUnix("leave a shell that reads wtask env", async () => {
    const { main } = await projectWithTask(IGNORED);
    const before = process.env.PATH;
    const output = await withEnvironment(activated(join(main, "py")), async () => {
      const { stdout } = await wtask(main, "env", "fix");
      return execFileSync("sh", ["-c", `${stdout}\necho "\${VIRTUAL_ENV-none} $PATH"`]);
    });
    assert.equal(String(output).trim(), `none ${before}`);
  });

  itOnUnix("include an environment elsewhere that has that checkout installed", async () => {
    const project = await projectWithTask();
    const shell = activated(join(temporaryFolder(), "app-py3"));
    assert.equal((await seenBy(project, shell)).VIRTUAL_ENV, shell.VIRTUAL_ENV);

    const [python] = readdirSync(join(shell.VIRTUAL_ENV, "lib"));
    write(shell.VIRTUAL_ENV, { [`lib/${python}/site-packages/app.pth`]: `${project.main}\n` });
    const seen = await seenBy(project, shell);
    assert.deepEqual([seen.VIRTUAL_ENV, seen.PATH], [undefined, process.env.PATH]);
  });

  it("go from every variable, by any road, and all else stays", async () => {
    const project = await projectWithTask({ "bin/rails": "", "src/a.py": "" });
    const { main, path, manager } = project;
    const sibling = (await manager.worktrees.create({ name: "sibling" })).path;
    const shortcut = join(temporaryFolder(), "shortcut");
    symlinkSync(main, shortcut, "junction");
    write(main, { "tools/helper": "" });
    const [foreign, own] = [makeRepository(), path].map((it) => join(it, "node_modules", ".bin"));
    const gone = {
      ANY_NAME: join(shortcut, "node_modules", "x"),
      UV_PROJECT_ENVIRONMENT: join(sibling, "not-made-yet"),
      BUNDLE_GEMFILE: join(main, "Gemfile"),
      PYTHONPATH: join(main, "src"),
      npm_config_local_prefix: main,
    };
    const kept = { KEY_FILE: join(main, "key.json"), OWN: own, URL: "http://localhost:1/a" };
    const stays = [foreign, own, join(main, "tools"), process.env.PATH];
    const PATH = [join(sibling, "node_modules", ".bin"), join(main, "bin"), ...stays];
    const seen = await seenBy(project, { ...gone, ...kept, PATH: PATH.join(delimiter) });
    assert.deepEqual(
      Object.keys(gone).filter((name) => name in seen),
      [],
    );
    assert.deepEqual({ ...seen, ...kept, PATH: stays.join(delimiter) }, seen);
  });

  itOnUnix("may hold the agent itself, which still starts", async () => {
    const { main, manager } = await projectWithTask(IGNORED);
    const shell = activated(join(main, "py"));
    symlinkSync("/bin/echo", join(main, "py", "bin", "aider"));
    const started = withEnvironment(shell, () => manager.agents.startAgent("fix", "aider"));
    assert.equal((await started).exitCode, 0);
  });
});

describe("post-checkout", () => {
  it("can ask git about another repository, as under git worktree add", async () => {
    const { main, manager, warnings } = await makeProject();
    const other = makeRepository();
    const ask = `git -C '${other}' rev-parse HEAD; git config core.hooksPath; echo "[$GIT_DIR]"`;
    commit(other, { other: "" });
    installHook(main, "post-checkout", `(${ask}) > answer`);
    const { path } = await manager.worktrees.create({ name: "ours" });
    const plain = join(temporaryFolder(), "plain");
    git(main, "worktree", "add", plain);
    assert.deepEqual([read(path, "answer"), warnings], [read(plain, "answer"), []]);
  });

  it("runs from git's configuration where git does so", async () => {
    const { main, manager, warnings } = await makeProject();
    write(main, { ".git/info/exclude": "answer" });
    installHook(main, "post-checkout", "echo file >> answer");
    for (const name of ["One", "off"]) {
      git(main, "config", `hook.${name}.command`, `echo ${name} "[$GIT_DIR]" >> answer`);
      git(main, "config", `hook.${name}.event`, "post-checkout");
    }
    git(main, "config", "hook.off.enabled", "false");
    const { path } = await manager.worktrees.create({ name: "ours" });
    const plain = join(temporaryFolder(), "plain");
    git(main, "worktree", "add", plain);
    assert.deepEqual([read(path, "answer"), warnings], [read(plain, "answer"), []]);
  });

  it("gets nothing of the worktree whose terminal asked for it", async () => {
    const { main, manager } = await projectWithTask();
    configure(main, { env: { DATABASE: "postgres:///${id}" } });
    installHook(main, "post-checkout", 'echo "[$WTASK_PATH$WTASK_PORT$DATABASE]" > answer');
    const { path } = await withEnvironment(await manager.setup.variables("fix"), () =>
      manager.worktrees.create({ name: "next" }),
    );
    assert.equal(read(path, "answer"), "[]\n");
  });
});
