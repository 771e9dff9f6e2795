import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { has, offline, runTool, tarball } from "../../support/packages";
import {
  commit,
  installHook,
  itOnUnix,
  snapshot,
  withEnvironment,
  write,
} from "../../support/sandbox";
import { wtask } from "../../support/wtask";
import { configure, listen } from "../agents/support";

const json = JSON.stringify;

/** The main checkout has installed a package with a program, and has a workspace of its own. */
async function projectWithPackages(config: object = {}) {
  const project = await makeProject({
    ".npmrc": "offline=true\naudit=false\nfund=false\nupdate-notifier=false\n",
    "dep/package.json": json({ name: "@our/dep", version: "1.0.0", bin: { dep: "cli.js" } }),
    "dep/cli.js": "#!/usr/bin/env node\nconsole.log('dep ran')",
    "lib/package.json": json({ name: "lib", version: "1.0.0" }),
    "lib/index.js": "console.log('lib of main')",
    "package.json": json({
      workspaces: ["lib"],
      scripts: { fresh: "npm ci", grow: "npm install", drop: "npm rm @our/dep", dep: "dep" },
    }),
  });
  const { main, manager } = project;
  execSync("npm pack ./dep && npm install ./our-dep-1.0.0.tgz", { cwd: main, stdio: "pipe" });
  commit(main, {});
  configure(main, { symlink: ["node_modules"], ...config });
  const packages = () => snapshot(join(main, "node_modules"));
  const run = async (shell: string) => {
    const heard = listen();
    const { exitCode } = await manager.agents.runCommand("fix", { command: { shell } }, heard);
    assert.equal(exitCode, 0, heard.text);
    return heard.text;
  };
  const create = () => manager.worktrees.create({ name: "fix" });
  return { ...project, packages, before: packages(), run, create };
}

describe("the main checkout's linked packages", () => {
  for (const command of ["npm ci", "npm run fresh"]) {
    it(`outlast "${command}" in verify, in the worktree and in an integration`, async () => {
      const { main, create, packages, before } = await projectWithPackages({ verify: [command] });
      commit((await create()).path, { "new.txt": "" });
      for (const step of ["verify", "integrate"]) {
        const { code, stderr } = await wtask(main, step, "fix");
        assert.equal(code, 0, stderr);
        assert.deepEqual(packages(), before);
      }
    });
  }

  for (const script of ["grow", "drop"]) {
    it(`outlast a script that makes npm ${script} them`, async () => {
      const { create, run, packages, before } = await projectWithPackages();
      await create();
      await run(`npm run ${script}`);
      assert.deepEqual(packages(), before);
    });
  }

  it("outlast a hook that installs", async () => {
    const { main, create, packages, before, warnings } = await projectWithPackages();
    installHook(main, "post-checkout", "npm ci");
    await create();
    assert.deepEqual([packages(), warnings], [before, []]);
  });

  it("outlast a hook that installs after an update from the target", async () => {
    const { main, manager, create, packages, before } = await projectWithPackages();
    const { path } = await create();
    commit(main, { "new.txt": "" });
    installHook(main, "post-merge", "npm ci");
    await manager.integration.updateFromTarget("fix");
    assert.ok(existsSync(join(path, "node_modules", ".package-lock.json")));
    assert.deepEqual(packages(), before);
  });

  it("serve the worktree, new ones too, beside its own workspaces", async () => {
    const { main, manager, create, run, warnings } = await projectWithPackages();
    const { path } = await create();
    commit(path, { "lib/index.js": "console.log('lib of fix')" });
    assert.match(await run(`npm run dep && node -e "require('lib')"`), /dep ran\s+lib of fix/);
    write(main, { "node_modules/later/index.js": "" });
    await run(`echo "do npm install" && node -e "require('later')"`);
    await manager.setup.run("fix");
    assert.deepEqual(warnings, []);
    const { code, stderr } = await wtask(main, "remove", "fix");
    assert.equal(code, 0, stderr);
    assert.ok(existsSync(join(main, "node_modules/@our/dep/cli.js")));
  });

  for (const program of ["pnpm", "yarn"]) {
    (has(program) ? it : it.skip)(`serve, and outlast a script that runs ${program}`, async () => {
      const add = (name: string) => `${program} add ${name}@file:${tarball(name)}`;
      const scripts = { one: "one", grow: add("two") };
      const { main, manager } = await makeProject({ "package.json": json({ scripts }) });
      runTool(main, program, "add", `one@file:${tarball("one")}`);
      commit(main, {});
      configure(main, { symlink: ["node_modules"] });
      const before = snapshot(join(main, "node_modules"));
      const { path } = await manager.worktrees.create({ name: "fix" });
      const shell = `node -e "require('one')" && npm run one && npm run grow`;
      const { code, stdout, stderr } = await withEnvironment({ ...offline(), CI: "1" }, () =>
        wtask(main, "run", "fix", "--shell", "--", shell),
      );
      assert.equal(code, 0, stdout + stderr);
      assert.ok(existsSync(join(path, "node_modules", "two")));
      assert.deepEqual(snapshot(join(main, "node_modules")), before);
    });
  }

  itOnUnix("outlast a command that makes a Python environment anew", async () => {
    const { main, manager } = await makeProject({ ".gitignore": ".venv/\n" });
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: main });
    write(main, { ".venv/lib/installed.py": "" });
    configure(main, { symlink: [".venv"] });
    const { path } = await manager.worktrees.create({ name: "fix" });
    const command = ["python3", "-m", "venv", "--clear", "--without-pip", ".venv/"];
    assert.equal((await manager.agents.runCommand("fix", { command })).exitCode, 0);
    assert.ok(existsSync(join(main, ".venv/lib/installed.py")));
    assert.ok(lstatSync(join(path, ".venv")).isDirectory());
  });
});
