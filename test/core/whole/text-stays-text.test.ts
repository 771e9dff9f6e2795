import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { closeClients, connect } from "../../mcp/client";
import { makeProject } from "../../support/manager";
import { commit, git, itOnUnix, rejectsWith, write } from "../../support/sandbox";
import { wtask, wtaskJson } from "../../support/wtask";
import { TERMINAL_CONTROL } from "./odd-text";

/** An option, shell code, terminal escapes, a direction override, placeholders and a second line. */
const TEXT =
  "--output=ran $(touch ran) `touch ran`;'\" \x1b[2J\x9b31m\u202e {0} ${name} $& %s\nerror: x";
const BRANCH = "$(touch${IFS}ran);`x`'\"\u009b\u202e";

describe("users' text stays text", () => {
  afterEach(closeClients);

  itOnUnix("as a subject, owner, reason, branch, folder or file, in every command", async () => {
    const { main } = await makeProject();
    const run = async (exitCode: number, ...args: string[]) => {
      const { code, stdout, stderr } = await wtask(main, ...args);
      assert.equal(code, exitCode, `${args.join(" ")}\n${stderr}`);
      assert.doesNotMatch(stdout + stderr, TERMINAL_CONTROL, args.join(" "));
    };
    git(main, "branch", BRANCH);
    await run(0, "task", "add", "--description", TEXT, "--", TEXT);
    await run(0, "create", "odd", "--task", "1", "--branch", BRANCH);
    await run(0, "task", "claim", "1", "--owner", TEXT);
    await run(3, "task", "claim", "1", "--owner", "another");
    await run(0, "move", "odd", join(dirname(main), TEXT));
    const { path } = await wtaskJson(main, "status", "odd");
    commit(path, { [TEXT]: "committed" }, TEXT);
    write(path, { [`${TEXT}2`]: "new" });
    const foreign = join(dirname(main), `their ${TEXT}`);
    git(main, "worktree", "add", "--detach", foreign);
    write(foreign, { [TEXT]: "in conflict" });

    await run(0, "lock", "odd", "--reason", TEXT);
    await run(3, "remove", "odd");
    await run(0, "keep", "odd", "--reason", TEXT);
    await run(0, "run", "odd", "--", "true", TEXT);
    for (const looking of [
      "list --status",
      "status odd",
      "task list",
      "task show 1",
      "conflicts",
      "clean",
      "doctor",
      "list --json",
    ]) {
      await run(0, ...looking.split(" "));
    }
    await run(0, "unlock", "odd");
    await run(3, "remove", "odd");
    await run(0, "remove", "odd", "--discard", "--release-task", "--reason", TEXT);
    await run(0, "remove", foreign, "--discard");
    await run(0, "trash", "compact");
    await run(3, "delete-branch", "odd");
    await run(0, "restore", "odd");
    commit(path, {});
    await run(0, "integrate", "odd", "--strategy", "squash");
    await run(0, "events", "--limit", "100");
    for (const option of ["--from", "--branch", "--task"])
      await run(2, "create", "x", option, TEXT);

    const { subject, description, owner } = await wtaskJson(main, "task", "show", "1");
    assert.deepEqual([subject, description, owner], [TEXT, TEXT, TEXT]);
    assert.equal(git(main, "show", `main:${TEXT}`), "committed");
    const files = readdirSync(dirname(main), { recursive: true, withFileTypes: true });
    assert.deepEqual(
      files.filter(({ name }) => name === "ran"),
      [],
    );
  });

  it("is accepted up to the stated limit, and refused past it", async () => {
    const { main, manager } = await makeProject();
    const { tasks, worktrees, removal, upkeep } = manager;
    await worktrees.create({ name: "a", newTask: { subject: "First" } });
    for (const [limit, use] of [
      [1000, (subject) => tasks.add({ subject })],
      [1000, (subject) => worktrees.create({ newTask: { subject } })],
      [100_000, (description) => tasks.edit(1, { description })],
      [200, (owner) => tasks.claim(1, owner)],
      [10_000, (reason) => worktrees.keep("a", { reason })],
      [10_000, (reason) => upkeep.lock("a", reason).then(() => upkeep.unlock("a"))],
      [10_000, (reason) => removal.remove("a", { reason, task: "release" })],
    ] as const) {
      await rejectsWith(
        use("x".repeat(limit + 1)),
        "text_too_long",
        new RegExp(`limit is ${limit}`),
      );
      await use("x".repeat(limit));
    }

    const huge = "x".repeat(1_000_000);
    for (const request of [
      { name: huge },
      { name: "b", from: huge },
      { name: "b", branch: huge },
    ]) {
      await assert.rejects(worktrees.create(request), { kind: "invalid", message: /^.{1,300}$/ });
    }
    const lead = await connect(main);
    await lead.refuses("task_create", { subject: huge }, /^[^]{0,300}1000[^]{0,300}$/);
    assert.equal((await lead.call("task_create", { subject: TEXT })).subject, TEXT);
  });
});
