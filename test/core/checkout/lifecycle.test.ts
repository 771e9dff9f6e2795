import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { refreshFreshIndexes } from "../../../src/core/checkout/spare/fresh-index";
import { keepSpare } from "../../../src/core/checkout/spare/keep-spare";
import { findSpareLeftovers } from "../../../src/core/checkout/spare/leftovers";
import { changeSpareState } from "../../../src/core/checkout/spare/state";
import { WorktreeManager } from "../../../src/core/manager";
import { openRepository } from "../../../src/core/model/open-repository";
import { makeProject, openManager } from "../../support/manager";
import {
  cloneRepository,
  commit,
  git,
  makeRepository,
  read,
  rejectsWith,
  temporaryFolder,
  write,
} from "../../support/sandbox";
import { manyFiles, prepareSpare, snapshot } from "./support";

const configure = (main: string, config: object) =>
  write(main, { ".git/wtask/config.json": JSON.stringify(config) });

describe("the spare", () => {
  it("is unknown to git, shows its size, and goes when dropped", async () => {
    const { main, manager } = await makeProject({ big: "x".repeat(1_000_000) });
    const seen = () =>
      ["worktree list", "for-each-ref", "status"].map((it) => git(main, ...it.split(" ")));
    const before = seen();
    const { state, path, bytes, files } = await manager.spare.prepare();
    assert.deepEqual([state, files, Math.round(bytes / 100_000)], ["ready", 3, 10]);
    assert.deepEqual(seen(), before);
    assert.equal((await manager.spare.prepare()).path, path);
    assert.equal((await manager.spare.drop()).state, "none");
    assert.equal(fs.existsSync(path), false);
  });

  it("goes to exactly one of several creations", async () => {
    const { main, manager } = await makeProject({ "src/a": "a" });
    const spare = await prepareSpare(manager);
    const made = await Promise.all([..."abcd"].map((name) => manager.worktrees.create({ name })));
    assert.equal(made.filter(({ path }) => spare.became(path)).length, 1);
    for (const { path } of made) assert.deepEqual(snapshot(path), snapshot(main));
    assert.deepEqual(fs.readdirSync(dirname(dirname(spare.files))), []);
  });

  const faults: Record<string, (main: string, files: string) => void> = {
    "its index is damaged": (_, files) => write(dirname(files), { index: "DIRC" }),
    "its files are gone": (_, files) => fs.rmSync(files, { recursive: true }),
    "a file was added to it": (_, files) => write(files, { "src/stray": "" }),
    "its commit was pruned": (main) => {
      git(main, "commit", "--amend", "-m", "Other");
      git(main, "reflog", "expire", "--expire=now", "--all");
      git(main, "gc", "--prune=now");
    },
    "a setting applies only to the new branch": (main) => {
      write(main, { ".git/crlf": "[core]\nautocrlf = true\n" });
      git(main, "config", "includeIf.onbranch:wt/**.path", "crlf");
    },
    "the user's own attributes changed": (main) => write(main, { ".git/mine": "* eol=crlf\n" }),
  };
  for (const [fault, cause] of Object.entries(faults)) {
    it(`is left unused and cleared away when ${fault}`, async () => {
      const { main, manager } = await makeProject({ "src/a": "a\n" });
      git(main, "config", "core.attributesFile", join(main, ".git", "mine"));
      const spare = await prepareSpare(manager);
      cause(main, spare.files);
      const { path, branch } = await manager.worktrees.create({ name: "new" });
      git(main, "worktree", "add", "--force", "../plain", branch);
      assert.deepEqual(snapshot(path), snapshot(join(main, "../plain")));
      const repo = await openRepository(main, {});
      assert.equal(findSpareLeftovers(repo).length, 1);
      await keepSpare.run(repo);
      assert.equal(fs.existsSync(dirname(spare.files)), false);
    });
  }

  it("has a file written again that was changed in place", async () => {
    const { main, manager } = await makeProject({ "src/a": "a\n" });
    const spare = await prepareSpare(manager);
    write(spare.files, { "src/a": "b\n" });
    const { path } = await manager.worktrees.create({ name: "new" });
    assert.ok(spare.became(path));
    assert.deepEqual(snapshot(path), snapshot(main));
  });

  it("is not used under another umask", async function () {
    if (process.platform === "win32") this.skip();
    const { manager } = await makeProject();
    await manager.spare.prepare();
    const umask = process.umask(0o077);
    const { path } = await manager.worktrees
      .create({ name: "new" })
      .finally(() => process.umask(umask));
    assert.equal(fs.statSync(join(path, "README.md")).mode & 0o777, 0o600);
  });

  it("is whole when the main checkout is sparse, and works in a bare repository", async () => {
    const main = makeRepository({ "a/x": "x", "b/y": "y" });
    const bare = cloneRepository(main, "--bare");
    git(main, "sparse-checkout", "set", "a");
    assert.equal(read((await prepareSpare((await openManager(main)).manager)).files, "b/y"), "y");
    const { manager } = await openManager(bare);
    const spare = await prepareSpare(manager);
    const { path } = await manager.worktrees.create({ name: "new" });
    assert.ok(spare.became(path));
    assert.equal(git(path, "status", "--porcelain"), "");
  });

  it("stays with its own clone when the repository is copied", async () => {
    const { main, manager } = await makeProject();
    configure(main, { root: temporaryFolder() });
    await manager.spare.prepare();
    const copy = join(temporaryFolder(), "copy");
    fs.cpSync(main, copy, { recursive: true });
    const repo = await openRepository(copy, {});
    await (await openManager(copy)).manager.spare.drop();
    assert.deepEqual(findSpareLeftovers(repo), []);
    assert.equal(manager.spare.status().state, "ready");
    fs.rmSync(main, { recursive: true });
    assert.equal(findSpareLeftovers(repo).length, 1);
  });

  it("is kept by auto only after a slow checkout, and only while it is used", async () => {
    const { main, manager } = await makeProject();
    const repo = await openRepository(main, {});
    assert.equal(keepSpare.isDue(repo), false);
    // Stands in for a slow checkout.
    git(main, "config", "filter.slow.smudge", "sleep 3; cat");
    commit(main, { ".gitattributes": "README.md filter=slow\n" });
    await manager.worktrees.create({ name: "slow" });
    assert.equal(keepSpare.isDue(repo), true);
    await keepSpare.run(repo);
    assert.deepEqual([manager.spare.status().state, keepSpare.isDue(repo)], ["ready", false]);

    await changeSpareState(repo, (state) => (state.needed_at = state.spares[0].since = 1));
    assert.equal(keepSpare.isDue(repo), true);
    await keepSpare.run(repo);
    assert.deepEqual([manager.spare.status().state, keepSpare.isDue(repo)], ["none", false]);
  });

  it("follows always and never", async () => {
    const { main, manager } = await makeProject();
    const repo = await openRepository(main, {});
    configure(main, { spare: "always" });
    await keepSpare.run(repo);
    assert.equal(manager.spare.status().state, "ready");
    configure(main, { spare: "never" });
    await rejectsWith(manager.spare.prepare(), "spare_disabled");
    await keepSpare.run(repo);
    assert.equal(manager.spare.status().state, "none");
  });
});

describe("a checkout without a spare", () => {
  it("is parallel unless the user has set checkout.workers", async () => {
    const main = makeRepository();
    const resets: string[] = [];
    const manager = await WorktreeManager.open(main, {
      onGitCall: ({ args }) => args.includes("reset") && resets.push(args.join(" ")),
    });
    await manager.worktrees.create({ name: "one" });
    git(main, "config", "checkout.workers", "1");
    await manager.worktrees.create({ name: "two" });
    assert.deepEqual(
      resets.map((it) => it.includes("checkout.workers")),
      [true, false],
    );
  });

  it("runs no hook that the branch brings", async () => {
    const { main, manager } = await makeProject();
    git(main, "switch", "-c", "stranger");
    write(main, { "hooks/post-index-change": "#!/bin/sh\necho ran > ran\n" });
    fs.chmodSync(join(main, "hooks/post-index-change"), 0o755);
    commit(main, {});
    git(main, "switch", "main");
    git(main, "config", "core.hooksPath", "hooks");
    const { path } = await manager.worktrees.create({ name: "new", from: "stranger" });
    assert.equal(fs.existsSync(join(path, "ran")), false);
  });

  it("has a large index refreshed once, without hiding an edit made in the same second", async () => {
    const { main, manager } = await makeProject();
    const repo = await openRepository(main, {});
    await manager.worktrees.create({ name: "small" });
    assert.equal(refreshFreshIndexes.isDue(repo), false);

    commit(main, manyFiles());
    const { path } = await manager.worktrees.create({ name: "large" });
    write(path, { "src/part-9/file-999.txt": "000\n" });
    const index = join(git(path, "rev-parse", "--absolute-git-dir"), "index");
    const second = () => Math.floor(fs.statSync(index).mtimeMs / 1000);
    const before = second();
    await refreshFreshIndexes.run(repo);
    assert.ok(second() > before);
    assert.equal(git(path, "status", "--porcelain"), " M src/part-9/file-999.txt");
    assert.equal(refreshFreshIndexes.isDue(repo), false);
  });
});
