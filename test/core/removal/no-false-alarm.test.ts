import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { commit, git, itOnUnix, rejectsWith, write } from "../../support/sandbox";
import { addSubmodules, collectGarbage, configure, makeScene, summarize } from "./scenario";
import type { Scene } from "./scenario";

async function goesQuietly({ manager, path }: Scene, ...noted: string[]) {
  const verdict = await manager.removal.verdict("fix");
  assert.deepEqual([...verdict.blocks, ...verdict.at_risk], []);
  assert.deepEqual(summarize(verdict.noted), noted);
  if (noted.length > 0) {
    await rejectsWith(manager.removal.remove("fix", { automatic: true }), "work_at_risk");
  }
  await manager.removal.remove("fix", { automatic: noted.length === 0 });
  assert.ok(!fs.existsSync(path));
  return verdict;
}

describe("removal: no false alarm for", () => {
  it("installed packages, with their own keys and clones", async () => {
    const scene = await makeScene();
    write(scene.path, {
      "node_modules/p/.env": "FIXTURE=1",
      "node_modules/p/test.pem": "",
      "src/node_modules/q/index.js": "",
      ".venv/.gitignore": "*\n",
      ".venv/lib/x.py": "",
      "env/.gitignore": "*\n",
      "env/pyvenv.cfg": "",
      "private/node_modules/r.js": "",
    });
    git(scene.path, "clone", scene.main, "node_modules/cloned");
    const { blocks, at_risk, noted } = await scene.manager.removal.verdict("fix");
    assert.deepEqual([...blocks, ...at_risk, ...noted], []);
    await scene.manager.removal.remove("fix");
  });

  it("build output and logs", async () => {
    const scene = await makeScene((main) => commit(main, { "out/.gitignore": "*\n!.gitignore\n" }));
    write(scene.path, { "dist/a.js": "", "out/b.js": "", "npm.log": "" });
    await goesQuietly(scene, "build_output dist/ npm.log out/b.js");
  });

  it("copies that equal the main checkout's files, and empty folders", async () => {
    const files = { ".env": "KEY=1", "private/k.json": "{}" };
    const scene = await makeScene((main) => write(main, files));
    write(scene.path, files);
    fs.mkdirSync(join(scene.path, "private", "empty"));
    await goesQuietly(scene);
  });

  it("our untouched copy of an .env that has since changed in the main checkout", async () => {
    const scene = await makeScene((main) => {
      commit(main, { ".worktreeinclude": ".env\n", ".env": "KEY=1" });
    });
    assert.ok(fs.existsSync(join(scene.path, ".env")));
    write(scene.main, { ".env": "KEY=2" });
    await goesQuietly(scene);
  });

  itOnUnix("a link to the main checkout's packages, which outlive the trash", async () => {
    const scene = await makeScene((main) => {
      commit(main, { ".gitignore": "node_modules\n", "node_modules/p.js": "" });
    });
    fs.symlinkSync(join(scene.main, "node_modules"), join(scene.path, "node_modules"));
    await goesQuietly(scene);
    await scene.manager.removal.compactTrash();
    await scene.manager.removal.emptyTrash();
    assert.ok(fs.existsSync(join(scene.main, "node_modules", "p.js")));
  });

  it("a folder that was declared disposable", async () => {
    const scene = await makeScene();
    write(scene.path, { "private/cache.bin": "x" });
    const [plan] = await scene.manager.removal.plan(["fix"]);
    assert.deepEqual(plan.unknown_folders, ["private/"]);
    configure(scene.main, { disposable: ["/private/"] });
    await goesQuietly(scene);
  });

  it("a sparse checkout, and flags on files that are unchanged", async () => {
    const scene = await makeScene();
    git(scene.path, "sparse-checkout", "set", "--sparse-index", "src");
    git(scene.path, "update-index", "--assume-unchanged", "a.txt");
    await goesQuietly(scene);
  });

  it("files that a filter or line-end conversion wrote", async () => {
    const scene = await makeScene((main) => {
      git(main, "config", "filter.case.smudge", "tr a-z A-Z");
      git(main, "config", "filter.case.clean", "tr A-Z a-z");
      commit(main, { ".gitattributes": "a.txt filter=case\nsrc/* text eol=crlf\n" });
    });
    await goesQuietly(scene);
    await scene.manager.removal.compactTrash();
    await scene.manager.removal.restore("fix");
    assert.equal(fs.readFileSync(join(scene.path, "a.txt"), "utf8"), "ONE\n");
    assert.equal(fs.readFileSync(join(scene.path, "src", "b.txt"), "utf8"), "two\r\n");
  });

  it("an amended commit, which the trash still keeps, and a stash", async () => {
    const scene = await makeScene();
    const amended = commit(scene.path, { "a.txt": "draft\n" });
    git(scene.path, "commit", "--amend", "-m", "Better");
    write(scene.path, { "a.txt": "stashed\n" });
    git(scene.path, "stash");
    await goesQuietly(scene, "unmerged");
    collectGarbage(scene.main);
    await scene.manager.removal.restore("fix");
    assert.equal(git(scene.path, "show", `${amended}:a.txt`), "draft");
  });

  it("clean submodules", async () => {
    const scene = await makeScene(addSubmodules);
    git(scene.path, "submodule", "update", "--init", "--recursive");
    await goesQuietly(scene);
    assert.equal(git(scene.main, "status", "--porcelain"), "");
  });

  it("a squash-merged branch", async () => {
    const scene = await makeScene();
    for (const step of "12") commit(scene.path, { "a.txt": step });
    git(scene.main, "merge", "--squash", "wt/fix");
    commit(scene.main, {});
    assert.equal((await goesQuietly(scene)).integrated, true);
  });

  it("a detached HEAD that a tag holds", async () => {
    const scene = await makeScene();
    git(scene.path, "switch", "--detach");
    commit(scene.path, { "a.txt": "tagged" });
    git(scene.path, "tag", "v1");
    await goesQuietly(scene, "unmerged");
  });
});
