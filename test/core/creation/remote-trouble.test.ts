import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Controls } from "../../../src/core/shared/controls";
import { openManager } from "../../support/manager";
import { cloneRepository, commit, git, itOnUnix, makeRepository } from "../../support/sandbox";
import { rejectsWith, withEnvironment } from "../../support/sandbox";
import { stallSsh } from "../../support/stalled-ssh";
import { startWtask } from "../../support/wtask";

async function cloneOf(origin = makeRepository()) {
  const main = cloneRepository(origin);
  return { origin, main, ...(await openManager(main)) };
}

describe("a remote that does not answer", () => {
  /** Takes the way out if one is offered, and cancels otherwise. */
  function impatient() {
    const stopper = new AbortController();
    const deadline = setTimeout(() => stopper.abort(), 20_000);
    const said: string[] = [];
    const controls: Controls = {
      signal: stopper.signal,
      onProgress: (message, wayOut) => {
        if (!/^Still waiting for (origin|library)\. ssh/.test(message)) return;
        clearTimeout(deadline);
        said.push(wayOut?.label ?? "nothing");
        if (wayOut) wayOut.take();
        else stopper.abort();
      },
    };
    return { controls, said };
  }

  itOnUnix(
    "is named by each fetch, which offers what was last fetched if there is any",
    async () => {
      const { main, manager, warnings } = await cloneOf();
      const fetched = git(main, "rev-parse", "HEAD");
      commit(main, {});
      const silence = stallSsh(main);
      const { create } = manager.worktrees;
      const [base, targets, unknown, pr] = [impatient(), impatient(), impatient(), impatient()];
      const [made, checked] = await Promise.all([
        create({ name: "a", fresh: true, fetch: true }, base.controls),
        manager.upkeep.fetchTargets(targets.controls),
        rejectsWith(create({ branch: "new", fetch: true }, unknown.controls), "cancelled"),
        rejectsWith(create({ pr: "1" }, pr.controls), "cancelled"),
      ]).finally(() => rmSync(silence));
      assert.deepEqual([made.head, checked], [fetched, []]);
      assert.deepEqual(
        [base, targets, unknown, pr].flatMap(({ said }) => said),
        ["Use the Last Fetched", "Use the Last Fetched", "nothing", "nothing"],
      );
      assert.match(warnings.join(), /origin\/main is used as last fetched/);
    },
  );

  itOnUnix("is named by the command, with the way out, and Ctrl+C ends it", async () => {
    const { main } = await cloneOf();
    const silence = stallSsh(main);
    const { child, finished } = startWtask(main, ["create", "a", "--fresh", "--fetch"]);
    const deadline = setTimeout(() => child.kill("SIGINT"), 20_000);
    child.stderr.on("data", (text) => String(text).includes("--fetch") && child.kill("SIGINT"));
    const { stderr } = await finished.finally(() => rmSync(silence));
    clearTimeout(deadline);
    assert.match(stderr, /Still waiting for origin\. ssh[^]*without --fetch[^]*Cancelled/);
  });

  itOnUnix("is named by a push, and by a submodule that needs its own remote", async () => {
    const library = makeRepository();
    const { main, manager } = await cloneOf();
    git(main, "-c", "protocol.file.allow=always", "submodule", "add", library, "library");
    commit(main, {});
    await manager.worktrees.create({ name: "a" });
    git(main, "update-index", "--cacheinfo", `160000,${commit(library, {})},library`);
    git(main, "commit", "-m", "Need a commit that is not here");
    const silence = stallSsh(main);
    git(main, "config", "submodule.library.url", git(main, "remote", "get-url", "origin"));
    const [push, submodule] = [impatient(), impatient()];
    const GIT_SSH_COMMAND = git(main, "config", "core.sshCommand");
    await withEnvironment({ GIT_SSH_COMMAND, GIT_SSH_VARIANT: "simple" }, () =>
      Promise.allSettled([
        manager.integration.push("a", {}, push.controls),
        manager.worktrees.create({ name: "b" }, submodule.controls),
      ]),
    );
    rmSync(silence);
    assert.deepEqual([push.said, submodule.said], [["nothing"], ["nothing"]]);
  });

  it("leaves the last fetched base on offer when the fetch fails", async () => {
    const { origin, manager } = await cloneOf();
    renameSync(origin, join(origin, "..", "offline"));
    await assert.rejects(manager.worktrees.create({ name: "a", fresh: true, fetch: true }), {
      code: "git_failed",
      hint: /without --fetch/,
    });
  });
});

describe("a remote that renamed its default branch", () => {
  async function renamed() {
    const clone = await cloneOf(makeRepository({}, "app", "-b", "master"));
    git(clone.origin, "branch", "-m", "master", "main");
    return { ...clone, newest: commit(clone.origin, {}) };
  }

  it("gives the new one for a fresh start, from then on", async () => {
    const { manager, warnings, newest } = await renamed();
    const first = await manager.worktrees.create({ name: "a", fresh: true, fetch: true });
    assert.deepEqual([first.base, first.target], [{ ref: "origin/main", commit: newest }, "main"]);
    assert.match(warnings.join(), /default branch of origin is now "main"/);
    assert.equal((await manager.worktrees.create({ name: "b", fresh: true })).head, newest);
  });

  it("gives the new one after the user's own fetch pruned the old", async () => {
    const { main, manager, newest } = await renamed();
    git(main, "fetch", "--prune");
    assert.equal((await manager.worktrees.create({ name: "a", fresh: true })).head, newest);
    assert.equal(await manager.worktrees.defaultBranch(), "main");
  });

  it("names the new one when the old is asked for, and any other branch that it lacks", async () => {
    const { create } = (await renamed()).manager.worktrees;
    const from = "origin/master";
    await rejectsWith(create({ name: "a", from, fetch: true }), "unknown_branch", /is "main"/);
    await rejectsWith(
      create({ branch: "typo", fetch: true }),
      "unknown_branch",
      /no branch "typo"/,
    );
  });

  it("is followed when the targets are fetched", async () => {
    const { main, manager, newest } = await renamed();
    assert.deepEqual(await manager.upkeep.fetchTargets(), ["origin/main"]);
    assert.equal(git(main, "rev-parse", "origin/HEAD"), newest);
  });
});
