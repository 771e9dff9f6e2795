import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { has, runTool, tarball, wheel } from "../../support/packages";
import { commit, read, temporaryFolder, write } from "../../support/sandbox";
import { makeScene, summarize, type Scene } from "./scenario";

async function roundTrip({ manager }: Scene) {
  await manager.removal.remove("fix");
  const [{ problem }] = await manager.removal.compactTrash();
  assert.equal(problem, null);
  return manager.removal.restore("fix");
}

for (const program of ["npm", "pnpm", "yarn"]) {
  (has(program) ? describe : describe.skip)(
    `packages that the user installed with ${program}`,
    () => {
      const add = ({ path }: Scene, ...names: string[]) => {
        runTool(path, program, "add", ...names.map((name) => `${name}@file:${tarball(name)}`));
        commit(path, {});
      };
      const start = async (...names: string[]) => {
        const scene = await makeScene((main) => {
          commit(main, { "package.json": "{}", ".gitignore": "node_modules/\n.yarn/\n" });
        });
        add(scene, ...names);
        return scene;
      };
      /** As an editor saves: pnpm's store has a hard link to the old file. */
      const patch = (file: string) => {
        fs.rmSync(file);
        fs.writeFileSync(file, 'module.exports = "patched";');
      };
      const hasPackage = ({ path }: Scene, name: string) =>
        fs
          .readdirSync(join(path, "node_modules"), { recursive: true, encoding: "utf8" })
          .some((it) => it.endsWith(join(name, "index.js")));

      it("give all their space back", async () => {
        const scene = await start("one");
        add(scene, "two");
        assert.deepEqual((await roundTrip(scene)).shed, ["node_modules/"]);
        assert.ok(!fs.existsSync(join(scene.path, "node_modules")));
      });

      it("come back whole where patched, and the others can be installed again", async () => {
        const scene = await start("one", "two");
        const file = fs.realpathSync(join(scene.path, "node_modules/one/lib/name.js"));
        patch(file);
        write(scene.path, { "node_modules/mine/package.json": "{}", "node_modules/notes.md": "n" });
        assert.deepEqual((await roundTrip(scene)).shed, ["node_modules/"]);
        assert.equal(runTool(scene.path, process.execPath, "-p", 'require("one")'), "patched\n");
        assert.equal(read(scene.path, "node_modules/notes.md"), "n");
        assert.equal(read(scene.path, "node_modules/mine/package.json"), "{}");
        assert.ok(!hasPackage(scene, "two"));
        runTool(scene.path, program, "install");
        assert.equal(runTool(scene.path, process.execPath, "-p", 'require("two")'), "two\n");
      });

      it("keep an old file that was moved in", async () => {
        const old = temporaryFolder();
        write(old, { "old.js": "old" });
        const scene = await start("one");
        const file = join(fs.realpathSync(join(scene.path, "node_modules/one")), "old.js");
        fs.renameSync(join(old, "old.js"), file);
        await roundTrip(scene);
        assert.equal(read(file), "old");
      });

      it("keep a patch that is older than the latest install", async function () {
        const scene = await start("one");
        const file = fs.realpathSync(join(scene.path, "node_modules/one/lib/name.js"));
        patch(file);
        add(scene, "two");
        // Yarn 1 has undone the patch itself.
        if (!read(file).includes("patched")) this.skip();
        await roundTrip(scene);
        assert.match(read(file), /patched/);
        assert.ok(!hasPackage(scene, "two"));
      });

      it("keep a patch through a restore, an install and a second removal", async function () {
        const scene = await start("one", "two");
        const file = fs.realpathSync(join(scene.path, "node_modules/one/lib/name.js"));
        patch(file);
        await roundTrip(scene);
        runTool(scene.path, program, "install");
        if (!read(file).includes("patched")) this.skip();
        await roundTrip(scene);
        assert.match(read(file), /patched/);
      });

      it("keep a later patch to a package that was added between two installs", async function () {
        const scene = await start("one");
        add(scene, "two");
        const file = fs.realpathSync(join(scene.path, "node_modules/two/lib/name.js"));
        await new Promise((resolve) => setTimeout(resolve, 1100));
        patch(file);
        add(scene, "three");
        if (!read(file).includes("patched")) this.skip();
        await roundTrip(scene);
        assert.match(read(file), /patched/);
      });
    },
  );
}

const PYTHON_INSTALLERS = {
  python3: (path: string, wheels: string[]) => {
    runTool(path, "python3", "-m", "venv", ".venv");
    runTool(path, join(path, ".venv/bin/pip"), "install", ...wheels);
  },
  uv: (path: string, wheels: string[]) => {
    runTool(path, "uv", "venv");
    runTool(path, "uv", "pip", "install", ...wheels);
  },
};

for (const [program, install] of Object.entries(PYTHON_INSTALLERS)) {
  const runs = has(program) && process.platform !== "win32";
  (runs ? describe : describe.skip)(`an environment that the user made with ${program}`, () => {
    // Uv's environments ignore themselves, and git then lists what is inside them.
    const start = async () => {
      const ignored = program === "uv" ? "" : ".venv/\n";
      const scene = await makeScene((main) => commit(main, { ".gitignore": ignored }));
      install(scene.path, [wheel("one"), wheel("two")]);
      const [version] = fs.readdirSync(join(scene.path, ".venv/lib"));
      return { ...scene, site: join(scene.path, ".venv/lib", version, "site-packages") };
    };
    const python = ({ path }: Scene, code: string) =>
      runTool(path, join(path, ".venv/bin/python"), "-c", code);

    it("sheds untouched packages, and still runs a patched one", async () => {
      const scene = await start();
      const file = join(scene.site, "one/__init__.py");
      const { atime, mtime } = fs.statSync(file);
      fs.rmSync(file);
      fs.writeFileSync(file, 'NAME = "ONE"\n');
      fs.utimesSync(file, atime, mtime);
      fs.rmSync(join(scene.site, "one/__pycache__"), { recursive: true, force: true });
      fs.appendFileSync(join(scene.path, ".venv/bin/activate"), "export MINE=1\n");
      write(scene.site, { "sitecustomize.py": "# mine\n" });
      await roundTrip(scene);
      assert.equal(python(scene, "import one.more; print(one.NAME)"), "ONE\n");
      assert.match(read(scene.path, ".venv/bin/activate"), /MINE/);
      assert.equal(read(scene.site, "sitecustomize.py"), "# mine\n");
      const left = fs.readdirSync(scene.site).filter((it) => /^(two|pip)/.test(it));
      assert.deepEqual(left, []);
    });

    it("holds up an automatic removal only once it is edited", async () => {
      const scene = await start();
      python(scene, "import one");
      const automatic = () => scene.manager.removal.remove("fix", { automatic: true });
      await automatic();
      await scene.manager.removal.restore("fix");
      fs.appendFileSync(join(scene.path, ".venv/bin/activate"), "export MINE=1\n");
      const { details } = await automatic().catch((error) => error);
      assert.deepEqual(summarize(details.verdict.noted), ["package_edits .venv/bin/activate"]);
    });
  });
}
