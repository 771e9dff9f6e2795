import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { makeProject } from "../../support/manager";
import { has, offline, runTool, tarball } from "../../support/packages";
import { commit, eventually, git, read, write } from "../../support/sandbox";
import { configure, node } from "../agents/support";
import { treeOf } from "./scenario";

const IGNORED = "node_modules/\n.venv/\nvenv/\n__pycache__/\n.next/\n.tox/\nscratch/\n";
const PATCHED = "node_modules/one/lib/name.js";

/** Its setup installs with npm, and then writes a file that npm knows nothing of. */
async function makeApp(...more: string[]) {
  const dependencies = { one: "file:one.tgz", two: "file:two.tgz" };
  const project = await makeProject({
    ".gitignore": IGNORED,
    "package.json": JSON.stringify({ name: "app", dependencies }),
    "generate.cjs": `require("fs").writeFileSync("node_modules/.generated", "")`,
  });
  for (const name of ["one", "two"])
    fs.copyFileSync(tarball(name), join(project.main, `${name}.tgz`));
  runTool(project.main, "npm", "install");
  commit(project.main, {});
  const setup = ["npm install", `"${process.execPath}" generate.cjs`, ...more];
  configure(project.main, { setup, env: offline() });
  const setUp = () => project.manager.setup.run("fix");
  const create = async (request = {}) => {
    const { path } = await project.manager.worktrees.create({ name: "fix", ...request });
    await setUp();
    return path;
  };
  return { ...project, create, setUp };
}

type Project = Awaited<ReturnType<typeof makeProject>>;

async function compactAndRestore({ manager }: Project) {
  await manager.removal.compactTrash();
  return manager.removal.restore("fix");
}

async function roundTrip(project: Project) {
  await project.manager.removal.remove("fix");
  return compactAndRestore(project);
}

function assertFiles(folder: string, files: Record<string, string>) {
  for (const [name, text] of Object.entries(files)) assert.equal(read(folder, name), text);
}

describe("only what is replaceable is deleted", () => {
  const withPython = has("python3") && process.platform !== "win32" ? it : it.skip;
  const VENV = "python3 -m venv --without-pip .venv";

  withPython("all that setup installed goes, but no loose file", async () => {
    const app = await makeApp(VENV);
    const path = await app.create();
    assert.deepEqual((await roundTrip(app)).shed.sort(), [".venv/", "node_modules/"]);
    assert.ok(!fs.existsSync(join(path, ".venv")));
    assert.deepEqual(fs.readdirSync(join(path, "node_modules")), [".generated"]);
  });

  withPython("a patch, an edited activate and a note in a folder called venv stay", async () => {
    const app = await makeApp(VENV);
    const path = await app.create();
    const mine = { [PATCHED]: "patch", ".venv/bin/activate": "edit", "docs/venv/howto.md": "how" };
    write(path, mine);
    assert.deepEqual((await app.manager.removal.verdict("fix")).at_risk, []);
    const { shed, kept } = await roundTrip(app);
    assert.deepEqual([shed, kept], [["node_modules/"], [PATCHED]]);
    assertFiles(path, mine);
    assert.deepEqual(fs.readdirSync(join(path, "node_modules")), [".bin", ".generated", "one"]);
    assert.ok(fs.existsSync(join(path, ".venv/pyvenv.cfg")));
  });

  it("a patch outlives a second setup, and a second stay in the trash", async () => {
    const app = await makeApp();
    const path = await app.create();
    write(path, { [PATCHED]: "patch" });
    for (let round = 0; round < 2; round++) {
      await app.setUp();
      assert.equal(read(path, PATCHED), "patch");
      await roundTrip(app);
      assert.equal(read(path, PATCHED), "patch");
      assert.ok(!fs.existsSync(join(path, "node_modules/two")));
    }
  });

  it("what is written while a later setup step runs stays", async () => {
    const app = await makeApp(`"${process.execPath}" wait.cjs`);
    commit(app.main, {
      "wait.cjs": `setInterval(() => require("fs").existsSync("docs/venv/howto.md") && process.exit(), 20)`,
    });
    const { path } = await app.manager.worktrees.create({ name: "fix" });
    const setup = app.setUp();
    await eventually(() => fs.existsSync(join(path, "node_modules/.generated")));
    const mine = {
      [PATCHED]: "patch",
      "node_modules/notes.md": "notes",
      "node_modules/mine/try.js": "try",
      ".venv/notes.md": "notes",
      "docs/venv/howto.md": "how",
    };
    write(path, { ".venv/pyvenv.cfg": "", ...mine });
    await setup;
    await roundTrip(app);
    assertFiles(path, mine);
  });

  it("packages that were copied from the main checkout go, unless patched", async () => {
    const app = await makeApp();
    configure(app.main, {});
    commit(app.main, { ".worktreeinclude": "node_modules/\n" });
    const { path } = await app.manager.worktrees.create({ name: "fix" });
    write(path, { [PATCHED]: "patch" });
    await roundTrip(app);
    assert.equal(read(path, PATCHED), "patch");
    assert.deepEqual(fs.readdirSync(join(path, "node_modules")), [".bin", "one"]);
  });

  it("caches and declared folders go, and their namesakes stay", async () => {
    const app = await makeProject({ ".gitignore": IGNORED, "package.json": "{}" });
    configure(app.main, { disposable: ["scratch/"] });
    const { path } = await app.manager.worktrees.create({ name: "fix" });
    const before = Object.keys(treeOf(path));
    const mine = {
      "a/__pycache__/idea.txt": "1",
      "a/.next/steps.md": "2",
      ".tox/CACHEDIR.TAG": "",
    };
    write(path, {
      ...mine,
      "__pycache__/a.cpython-311.pyc": "",
      ".next/cache/a": "",
      "node_modules/.cache/babel/a": "",
      "scratch/any/thing": "",
      "venv/CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
      "venv/data": "",
    });
    await roundTrip(app);
    assertFiles(path, mine);
    assert.deepEqual(Object.keys(treeOf(path, /^\/(a|\.tox)$/)), before);
  });

  describe("by a removal that nobody asked for", () => {
    it("an isolated run that only installs and reads leaves nothing", async () => {
      const { manager } = await makeApp();
      const script = `child_process.execSync("npm ci"); require("one")`;
      const { outcome, kept } = await manager.workflows.isolate({ command: node(script) });
      assert.deepEqual([outcome, kept], [{ exitCode: 0, timedOut: false }, null]);
      assert.deepEqual(await manager.removal.trash(), []);
    });

    for (const file of [PATCHED, "node_modules/result.json", "venv/howto.md"]) {
      it(`an isolated run that writes ${file} is kept`, async () => {
        const { manager } = await makeApp();
        const script = `fs.mkdirSync("venv"); fs.writeFileSync("${file}", "mine")`;
        const { kept } = await manager.workflows.isolate({ command: node(script) });
        assert.equal(read(kept.worktree.path, file), "mine");
        assert.ok(kept.changes.includes(`  ${file}`), kept.changes.join("\n"));
      });
    }

    it("an isolated run that leaves a file in WTASK_TMP goes to the trash with it", async () => {
      const { manager, warnings } = await makeProject();
      const command = node(`fs.writeFileSync(process.env.WTASK_TMP + "/db", "rows")`);
      assert.equal((await manager.workflows.isolate({ command })).kept, null);
      const [{ name }] = await manager.removal.trash();
      assert.match(warnings.join(), /WTASK_TMP/);
      await manager.removal.restore(name);
      const check = node(`fs.readFileSync(process.env.WTASK_TMP + "/db")`);
      assert.equal((await manager.agents.runCommand(name, { command: check })).exitCode, 0);
    });

    it("the trash keeps the patch of a merged worktree that clean removed", async () => {
      const app = await makeApp();
      const path = await app.create();
      commit(path, { "done.txt": "", [PATCHED]: "patch" });
      git(app.main, "merge", "wt/fix");
      assert.equal((await app.manager.upkeep.clean({ apply: true })).removed.length, 1);
      await compactAndRestore(app);
      assert.equal(read(path, PATCHED), "patch");
    });

    it("a sweep, and its preview, leave a worktree with a patched package", async () => {
      const app = await makeApp();
      const path = await app.create({ ephemeral: true });
      const sweep = (dryRun: boolean) => app.manager.upkeep.sweep({ olderThanDays: -1, dryRun });
      assert.equal((await sweep(true)).removable.length, 1);
      write(path, { [PATCHED]: "patch" });
      for (const dryRun of [true, false]) {
        const { removable, skipped } = await sweep(dryRun);
        assert.deepEqual(removable, []);
        assert.match(skipped[0].reason, /among installed packages/);
      }
    });

    it("the trash keeps the patch of a worktree that Claude Code's hook removed", async () => {
      const app = await makeApp();
      const path = await app.create();
      write(path, { [PATCHED]: "patch" });
      await app.manager.workflows.removeForHook(path);
      await compactAndRestore(app);
      assert.equal(read(path, PATCHED), "patch");
    });
  });
});
