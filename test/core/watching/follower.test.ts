import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { WorktreeManager } from "../../../src/core/manager";
import { openRepository } from "../../../src/core/model/open-repository";
import { takeLease } from "../../../src/core/store/leases";
import { follow, type Follower } from "../../../src/core/watching/follower";
import { commit, eventually, git, makeRepository, write } from "../../support/sandbox";

describe("the follower", () => {
  const followers: Follower[] = [];
  afterEach(() => followers.splice(0).forEach((follower) => follower.dispose()));

  async function start(main = makeRepository({ "src/a.txt": "a\n" })) {
    const other = join(dirname(main), "trees", "other");
    git(main, "worktree", "add", "-b", "other", other);
    const calls: string[] = [];
    const edits: string[] = [];
    const repo = await openRepository(main, {
      // Another window's checkout may rest for a while before its last reading.
      onGitCall: ({ args, cwd }) => cwd !== other && calls.push(args.join(" ")),
    });
    // Tests see only what was announced.
    let shown: ReturnType<Follower["rows"]> = [];
    const follower = follow(repo, {
      onChange: () => (shown = follower.rows()),
      onFilesChanged: (path) => edits.push(path),
    });
    followers.push(follower);
    const row = (path: string) => shown.find(({ worktree }) => worktree.path === path);
    const states = (path: string) => row(path)?.files?.map((it) => `${it.states} ${it.path}`);
    const shows = (path: string, ...expected: string[]) =>
      eventually(() => isDeepStrictEqual(states(path), expected), 20_000).catch(() =>
        assert.deepEqual(states(path), expected),
      );
    /** Resolves once git has not run for a while; never, if reading causes more reading. */
    const settles = () =>
      eventually(async () => {
        const before = calls.length;
        await sleep(1000);
        return calls.length === before;
      });
    await Promise.all([shows(main), shows(other)]);
    return { main, other, repo, follower, calls, edits, row, shows, settles };
  }

  it("follows edits, new folders, the index and commits in a worktree with no window", async () => {
    const { main, other, row, shows } = await start();
    write(other, { "src/a.txt": "b\n", "new/deep/b.txt": "b\n" });
    await shows(other, "?? new/deep/b.txt", ".M src/a.txt");
    fs.renameSync(join(other, "new"), join(other, "moved"));
    await shows(other, "?? moved/deep/b.txt", ".M src/a.txt");
    write(other, { "moved/deep/c.txt": "c\n" });
    await shows(other, "?? moved/deep/b.txt", "?? moved/deep/c.txt", ".M src/a.txt");
    git(other, "add", "src");
    await shows(other, "?? moved/deep/b.txt", "?? moved/deep/c.txt", "M. src/a.txt");
    commit(other, {});
    commit(main, { x: "x" });
    await shows(other);
    await eventually(() => isDeepStrictEqual(row(other)?.divergence, { ahead: 1, behind: 1 }));
    git(other, "reset", "--soft", "HEAD~");
    await shows(other, "A. moved/deep/b.txt", "A. moved/deep/c.txt", "M. src/a.txt");
  });

  it("reads only the saved file, tells of each save, and then starts no git", async () => {
    const { main, calls, edits, shows, settles } = await start();
    await settles();
    calls.length = 0;
    write(main, { "src/a.txt": "b\n" });
    await shows(main, ".M src/a.txt");
    await settles();
    assert.deepEqual(
      calls.filter((call) => !call.endsWith("-- src/a.txt")),
      [],
    );
    edits.length = 0;
    write(main, { "src/a.txt": "c\n" });
    await eventually(() => edits.includes(main));
  });

  it("leaves ignored folders alone until they are no longer ignored", async () => {
    const { main, calls, shows, settles } = await start();
    write(main, { "node_modules/p/index.js": "1", ".env": "1" });
    await settles();
    fs.appendFileSync(join(main, ".env"), "2");
    await settles();
    calls.length = 0;
    write(main, { "node_modules/p/index.js": "2" });
    fs.appendFileSync(join(main, ".env"), "3");
    await settles();
    assert.deepEqual(calls, []);

    write(main, { ".gitignore": ".env\n" });
    await shows(main, ".M .gitignore", "?? node_modules/p/index.js");
    await settles();
    fs.rmSync(join(main, "node_modules/p/index.js"));
    await shows(main, ".M .gitignore");
    write(main, { "notes.txt": "" });
    await shows(main, ".M .gitignore", "?? notes.txt");
    write(main, { ".git/info/exclude": "notes.txt\n" });
    await shows(main, ".M .gitignore");
  });

  it("follows the ledger, leases and worktrees from before any of them exists", async () => {
    const { main, other, repo, follower, row, shows } = await start();
    assert.equal(fs.existsSync(join(main, ".git", "wtask")), false);
    const manager = await WorktreeManager.open(main);
    await manager.tasks.add({ subject: "Fix login" });
    await eventually(() => follower.tasks()[0]?.subject === "Fix login");
    const { path } = await manager.worktrees.create({ name: "fix" });
    await shows(path);
    const lease = takeLease(repo.store, { path, kind: "command", label: "npm test" });
    await eventually(() => row(path)?.worktree.used_by[0]?.label === "npm test");
    lease.release();
    await eventually(() => row(path)?.worktree.used_by.length === 0);
    git(main, "worktree", "lock", path);
    await eventually(() => row(path)?.worktree.locked);
    git(main, "worktree", "remove", other);
    await eventually(() => !row(other));
    write(main, { ".git/wtask/ledger.json": "{" });
    await eventually(() => follower.error()?.code === "ledger_unreadable");
  });

  for (const [what, up] of [
    ["a worktree", "."],
    ["the folder of all worktrees", ".."],
  ]) {
    it(`notices ${what} being moved away and back`, async function () {
      if (up === ".." && process.platform !== "linux") this.skip();
      const { other, row, shows, settles } = await start();
      const folder = join(other, up);
      fs.renameSync(folder, `${folder}-away`);
      await eventually(() => row(other)?.worktree.health === "missing");
      assert.equal(row(other).files, null);
      await settles();
      fs.renameSync(`${folder}-away`, folder);
      await shows(other);
      await settles();
      write(other, { "src/a.txt": "b\n" });
      await shows(other, ".M src/a.txt");
    });
  }

  it("follows a submodule's files and commits, but not its ignored folders", async () => {
    const main = makeRepository();
    git(main, "submodule", "add", makeRepository({ "lib/x.txt": "x\n" }), "sub");
    commit(main, {});
    write(main, { "sub/build/out.js": "1", ".git/modules/sub/info/exclude": "build/\n" });
    const { calls, shows, settles } = await start(main);
    await settles();
    calls.length = 0;
    write(main, { "sub/build/out.js": "2" });
    await settles();
    assert.deepEqual(calls, []);
    write(main, { "sub/lib/x.txt": "y\n" });
    await shows(main, ".M sub");
    git(join(main, "sub"), "checkout", ".");
    await shows(main);
    await settles();
    git(join(main, "sub"), "commit", "--allow-empty", "-m", "More");
    await shows(main, ".M sub");
  });

  it("takes no file or branch of the user's for a lock or a draft", async () => {
    const { main, other, row, shows, settles } = await start(
      makeRepository({ "a.git/x.lock": "" }),
    );
    git(other, "switch", "-c", "try.tmp");
    const head = commit(main, {});
    await settles();
    write(main, { "a.git/x.lock": "changed" });
    await shows(main, ".M a.git/x.lock");
    git(main, "update-ref", "refs/heads/try.tmp", head);
    await eventually(() => row(other)?.worktree.head === head);
  });

  it("follows branches kept in a reftable", async function () {
    let main: string;
    try {
      main = makeRepository({}, "app", "--ref-format=reftable");
    } catch {
      return this.skip();
    }
    const { other, row, settles } = await start(main);
    git(other, "switch", "-c", "renamed");
    await eventually(() => row(other)?.worktree.branch === "renamed");
    await settles();
    git(main, "commit", "--allow-empty", "-m", "More");
    await eventually(() => row(other)?.divergence?.behind === 1);
  });

  it("reads only the current checkout while hidden, and shows no stale state", async () => {
    const { main, other, follower, row, shows, settles } = await start();
    await settles();
    follower.setVisible(false);
    write(other, { "src/a.txt": "b\n" });
    write(main, { "src/a.txt": "b\n" });
    await shows(main, ".M src/a.txt");
    await settles();
    assert.equal(row(other).files, undefined);
    follower.setVisible(true);
    await shows(other, ".M src/a.txt");
  });

  it("shows a checkout as unknown while a folder in it cannot be watched", async function () {
    if (process.platform !== "linux") this.skip();
    const { other, follower, row, shows } = await start();
    const unnameable = Buffer.concat([Buffer.from(`${other}/`), Buffer.from([0xff])]);
    fs.mkdirSync(unnameable);
    await eventually(() => row(other)?.files === null);
    assert.equal(follower.error()?.code, "cannot_watch");
    fs.rmdirSync(unnameable);
    await follower.refresh();
    await shows(other);
    assert.equal(follower.error(), null);
  });

  it("loses no change when more events come than the system can queue", async () => {
    const { main, other, shows, settles } = await start();
    await settles();
    const files = ["one", "two"].map((name) => fs.openSync(join(main, name), "w"));
    for (let count = 0; count < 20_000; count++) fs.writeSync(files[count % 2], "x");
    files.forEach((file) => fs.closeSync(file));
    write(other, { "src/a.txt": "b\n" });
    await shows(other, ".M src/a.txt");
  });
});
