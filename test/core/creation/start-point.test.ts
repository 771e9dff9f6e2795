import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { WorktreeManager } from "../../../src/core/manager";
import { makeProject, openManager } from "../../support/manager";
import {
  cloneRepository,
  commit,
  eventually,
  git,
  installHook,
  itOnUnix,
  makeRepository,
} from "../../support/sandbox";
import { read, rejectsWith, withEnvironment, write } from "../../support/sandbox";

async function cloneOf(origin = makeRepository()) {
  const main = cloneRepository(origin);
  const opened = await openManager(main);
  return { origin, main, ...opened, create: opened.manager.worktrees.create };
}

function addPullRequest(origin: string, ref: string, files: Record<string, string> = {}) {
  git(origin, "switch", "--detach", "main");
  const head = commit(origin, files, ref);
  git(origin, "update-ref", ref, head);
  git(origin, "switch", "main");
  return head;
}

describe("starting from the remote's default branch", () => {
  it("fetches only when asked, or when it is absent", async () => {
    const { origin, main, create } = await cloneOf(makeRepository({}, "app", "-b", "develop"));
    const fetched = git(main, "rev-parse", "HEAD");
    git(main, "branch", "origin/develop", commit(main, {}, "Local"));
    const newer = commit(origin, {});
    const first = await create({ name: "a", fresh: true });
    assert.deepEqual(
      [first.base, first.target],
      [{ ref: "origin/develop", commit: fetched }, "develop"],
    );
    assert.equal((await create({ name: "b", fresh: true, fetch: true })).head, newer);
    await rejectsWith(
      create({ name: "c", from: "origin/develop" }),
      "ambiguous_ref",
      /refs\/remotes\/origin\/develop/,
    );
    git(main, "remote", "set-head", "origin", "-d");
    git(main, "update-ref", "-d", "refs/remotes/origin/develop");
    assert.equal((await create({ name: "c", fresh: true })).head, newer);
  });

  it("says so when a fetch leaves the named local branch behind", async () => {
    const { origin, create, warnings } = await cloneOf();
    const newer = commit(origin, {});
    assert.equal((await create({ name: "a", from: "origin/main", fetch: true })).head, newer);
    assert.deepEqual(warnings, []);
    await create({ name: "b", from: "main", fetch: true });
    assert.match(String(warnings[0]), /"main" is used as it is. It differs from origin\/main/);
  });

  it("takes a target that is given with its remote, and warns of one that is no branch", async () => {
    const { main, manager, create, warnings } = await cloneOf();
    git(main, "worktree", "add", "../foreign");
    for (const [index, target] of ["origin/main", "origin/HEAD", "refs/heads/main"].entries()) {
      await manager.setup.updatePrivateConfig({ target });
      assert.equal((await create({ name: `a${index}` })).target, "main");
      assert.equal((await manager.worktrees.get("foreign")).target, "main");
    }
    await manager.setup.updatePrivateConfig({ target: "mian" });
    await create({ name: "b" });
    assert.deepEqual(warnings, ['The configured target "mian" is not a branch here.']);
  });

  it("in a fork, takes the remote that the branch follows", async () => {
    const { origin, main, create } = await cloneOf();
    const upstream = cloneRepository(origin);
    const newer = commit(upstream, {});
    git(main, "remote", "add", "-f", "upstream", upstream);
    git(main, "branch", "-u", "upstream/main");
    write(main, { ".wtask.json": '{"base": "fresh"}' });
    assert.equal((await create({ name: "a" })).head, newer);
  });

  it("with no remote, takes the local one", async () => {
    const { main, manager } = await makeProject();
    git(main, "switch", "-c", "feature");
    commit(main, {});
    assert.equal((await manager.worktrees.create({ name: "a", fresh: true })).base.ref, "main");
  });

  itOnUnix("can be cancelled, and lets ssh ask nothing unseen", async () => {
    const { main, create } = await cloneOf();
    git(main, "remote", "set-url", "origin", "example.invalid:app");
    const seen = join(main, "seen");
    const stopper = new AbortController();
    const GIT_SSH_COMMAND = `echo "$GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE" > '${seen}'; exec cat 3>&1 >/dev/null #`;
    await withEnvironment({ GIT_SSH_COMMAND, GIT_SSH_VARIANT: "simple" }, async () => {
      const refusal = rejectsWith(
        create({ name: "a", fresh: true, fetch: true }, { signal: stopper.signal }),
        "cancelled",
      );
      await eventually(() => fs.existsSync(seen) && read(seen));
      stopper.abort();
      await refusal;
    });
    assert.equal(read(seen), process.stdin.isTTY && process.stderr.isTTY ? "0 \n" : "0 force\n");
  });
});

describe("continuing on a remote's branch", () => {
  it("is offered for its name, and tracks it, but it is not the target", async () => {
    const origin = makeRepository();
    git(origin, "branch", "feature/x");
    const { main, create } = await cloneOf(origin);
    await rejectsWith(create({ name: "feature/x" }), "remote_branch_exists", /origin\/feature\/x/);
    const { name, branch, target } = await create({ branch: "origin/feature/x" });
    assert.deepEqual([name, branch, target], ["feature/x", "feature/x", "main"]);
    assert.equal(git(main, "rev-parse", "--abbrev-ref", "feature/x@{u}"), "origin/feature/x");
    assert.ok((await create({ branch: "feature/x" })).existed);

    git(origin, "branch", "late");
    await rejectsWith(create({ branch: "late" }), "unknown_branch");
    assert.equal((await create({ branch: "late", fetch: true })).branch, "late");
  });

  it("waits for another tool that holds the configuration's lock", async () => {
    const origin = makeRepository();
    git(origin, "branch", "shared");
    const main = cloneRepository(origin);
    const lock = join(main, ".git", "config.lock");
    fs.writeFileSync(lock, "");
    const { worktrees } = await WorktreeManager.open(main, {
      onGitCall: ({ args, exitCode }) => {
        if (args[0] === "config" && exitCode > 1) fs.rmSync(lock);
      },
    });
    await worktrees.create({ branch: "shared" });
    assert.equal(git(main, "config", "branch.shared.remote"), "origin");
  });
});

describe("starting from another task", () => {
  it("takes its commits and its target", async () => {
    const { main, manager } = await makeProject();
    git(main, "branch", "release");
    const first = await manager.worktrees.create({
      newTask: { subject: "First" },
      from: "release",
    });
    const tip = commit(first.path, {});
    const { base, target } = await manager.worktrees.create({ name: "second", fromTask: 1 });
    assert.deepEqual([base, target], [{ ref: "wt/first", commit: tip }, "release"]);
    await manager.tasks.add({ subject: "Not begun" });
    await rejectsWith(manager.worktrees.create({ name: "x", fromTask: 2 }), "task_has_no_branch");
    await rejectsWith(
      manager.worktrees.create({ name: "x", fromTask: 1, from: "main" }),
      "conflicting_options",
    );
  });
});

describe("a pull request", () => {
  it("gets its own commit when several are fetched at once, from either kind of host", async () => {
    const { origin, main, create } = await cloneOf();
    const numbers = [1, 2, 3, 4];
    const heads = numbers.map((it) =>
      addPullRequest(origin, `refs/${it % 2 ? "pull" : "merge-requests"}/${it}/head`),
    );
    const made = await Promise.all(numbers.map((it) => create({ pr: `#${it}` })));
    assert.deepEqual(
      made.map(({ head }) => head),
      heads,
    );
    assert.deepEqual(
      [made[0].path, made[0].target],
      [join(`${main}.pull-requests`, "pr-1"), "main"],
    );
    assert.equal(git(main, "for-each-ref", "refs/wtask*"), "");
    await rejectsWith(create({ pr: "9" }), "unknown_pull_request");
    await rejectsWith(create({ pr: "--all" }), "invalid_pull_request");
    fs.renameSync(origin, `${origin}-offline`);
    assert.ok((await create({ pr: "1" })).existed);
  });

  it("is found by its URL, on the remote that the URL names", async () => {
    const { main, create } = await cloneOf();
    const project = makeRepository();
    const head = addPullRequest(project, "refs/merge-requests/7/head");
    git(main, "remote", "add", "team", "git@example.invalid:Group/sub/app.git");
    git(main, "config", `url.${project}.insteadOf`, "git@example.invalid:Group/sub/app.git");
    await rejectsWith(create({ pr: "https://example.invalid/other/app/pull/7" }), "no_remote");
    assert.equal(
      (await create({ pr: "https://example.invalid/group/sub/app/-/merge_requests/7/diffs" })).head,
      head,
    );
  });

  itOnUnix(
    "gets no secret, setup or hook until it is trusted, nor does what starts from it",
    async () => {
      const { origin, main, manager, create } = await cloneOf(
        makeRepository({ ".worktreeinclude": ".env" }),
      );
      addPullRequest(origin, "refs/pull/1/head");
      write(main, { ".env": "secret" });
      installHook(main, "post-checkout", "touch hooked");
      await manager.setup.updatePrivateConfig({ setup: ["touch set-up"] });
      const marks = (path: string) =>
        [".env", "hooked", "set-up"].filter((it) => fs.existsSync(join(path, it)));
      const { path, head } = await create({ pr: "1" });
      assert.deepEqual([(await manager.setup.run("pr-1")).skipped, marks(path)], ["untrusted", []]);
      for (const [name, from] of [
        ["b", "wt/pr-1"],
        ["c", head],
      ])
        assert.deepEqual(marks((await create({ name, from })).path), []);
      const trusted = await manager.setup.run("pr-1", {}, { trust: true });
      assert.deepEqual(
        [trusted.pull_request, marks(path)],
        [{ number: 1, trusted: true }, [".env", "hooked", "set-up"]],
      );
    },
  );

  itOnUnix("does not get its own tracked hooks run by the checkout", async () => {
    const { origin, main, create } = await cloneOf();
    fs.mkdirSync(join(origin, "hooks"));
    for (const hook of ["post-checkout", "post-index-change", "reference-transaction"]) {
      fs.writeFileSync(join(origin, "hooks", hook), `#!/bin/sh\ntouch '${main}/ran'`, {
        mode: 0o755,
      });
    }
    addPullRequest(origin, "refs/pull/1/head");
    git(main, "config", "core.hooksPath", "hooks");
    await create({ pr: "1" });
    await create({ pr: "1", name: "sparse", sparse: ["hooks"] });
    assert.ok(!fs.existsSync(join(main, "ran")));
  });
});

describe("starting with my uncommitted changes", () => {
  it("copies staged, unstaged and untracked work, and leaves the source and the stash", async () => {
    const names = [
      "both",
      "gone",
      "unstaged-gone",
      "old name",
      "dir/file",
      "file",
      "untracked-now",
    ];
    const { main, manager } = await makeProject(Object.fromEntries(names.map((it) => [it, it])));
    write(main, { both: "stashed" });
    git(main, "stash");
    write(main, { both: "staged", added: Buffer.from([0, 255]), "[announced]": "later" });
    git(main, "add", "both", "added");
    git(main, "--literal-pathspecs", "add", "-N", "[announced]");
    git(main, "rm", "gone");
    git(main, "rm", "--cached", "untracked-now");
    git(main, "mv", "old name", "new name");
    for (const it of ["unstaged-gone", "dir", "file"])
      fs.rmSync(join(main, it), { recursive: true });
    write(main, {
      both: "unstaged",
      dir: "now a file",
      "file/inside": "now a folder",
      "deep/é.txt": "new",
      ".env": "secret",
    });
    const state = (path: string) => [
      git(path, "status", "--porcelain=v2", "-uall"),
      git(path, "diff", "--binary"),
      git(path, "stash", "list"),
    ];
    const before = state(main);

    const { path } = await manager.worktrees.create({ name: "a", withChanges: true });
    assert.deepEqual([state(path), state(main)], [before, before]);
    assert.deepEqual([read(path, "deep/é.txt"), fs.existsSync(join(path, ".env"))], ["new", false]);
  });

  it("does not pass off an existing worktree as having them", async () => {
    const { manager } = await makeProject();
    await manager.worktrees.create({ name: "a" });
    await rejectsWith(manager.worktrees.create({ name: "a", withChanges: true }), "name_taken");
  });
});
