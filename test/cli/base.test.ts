import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ledgerPath, makeProject } from "../support/manager";
import {
  commit,
  itOnUnix,
  snapshot,
  makeRepository,
  temporaryFolder,
  withEnvironment,
  write,
} from "../support/sandbox";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

describe("wtask", () => {
  let main: string;
  let path: string;
  beforeEach(async () => {
    const project = await makeProject();
    ({ main } = project);
    ({ path } = await project.manager.worktrees.create({ newTask: { subject: "Fix login" } }));
  });

  it("lists worktrees as a table, and as JSON with every promised field", async () => {
    write(path, { "new.txt": "" });
    const { stdout } = await wtask(path, "list", "--status");
    assert.match(
      stdout,
      /^ +NAME +STATE +CHANGES +TASK +BRANCH +PATH\n +app +main checkout +clean/,
    );
    assert.match(stdout, /\n\* +fix-login +active +1 file +#1 Fix login +wt\/fix-login /);

    const { worktrees } = await wtaskJson(main, "list", "--status");
    const promised = `name path branch head base target task_id status health main locked foreign
      ephemeral lock_reason created_at last_entered_at last_command_at last_command_preview
      kept_at removed_at closeout changes`.split(/\s+/);
    for (const worktree of worktrees) {
      assert.deepEqual(
        promised.filter((field) => !(field in worktree)),
        [],
      );
    }
    assert.deepEqual(worktrees[1].changes, { files: 1, ahead: 0, behind: 0 });
  });

  it("shows what removing a worktree would lose", async () => {
    assert.match((await wtask(path, "status")).stdout, /^name +fix-login\n[^]*no work at risk/);
    write(path, { ".env": "secret" });
    assert.match((await wtask(path, "status")).stdout, /needs --discard:\n.*\n +\.env\n/);
    const { changes, verdict } = await wtaskJson(main, "status", "fix-login");
    assert.deepEqual([changes.files, verdict.at_risk[0].paths], [0, [".env"]]);
    await wtaskJson(main, "remove", "fix-login", "--discard", "--release-task");
    const removed = await wtaskJson(main, "status", "fix-login");
    assert.deepEqual([removed.status, removed.changes, removed.verdict], ["removed", null, null]);
    assert.equal((await wtaskJson(main, "list")).worktrees.length, 1);
    assert.equal((await wtaskJson(main, "list", "--all")).worktrees.length, 2);
  });

  it("changes nothing by looking", async () => {
    commit(path, { "fix.txt": "fix" });
    commit(main, { "other.txt": "other" });
    write(path, { "README.md": "# App\n", "new.txt": "" });
    const before = snapshot(dirname(main));
    for (const command of [
      "list --status",
      "status",
      "task list",
      "events",
      "trash list",
      "doctor",
    ]) {
      await wtaskJson(path, ...command.split(" "));
      assert.deepEqual(snapshot(dirname(main)), before, command);
    }
  });

  it("enters, keeps and tells what happened", async () => {
    assert.equal((await wtask(main, "enter", "fix-login")).stdout, `${path}\n`);
    const kept = await wtaskJson(path, "keep", ".", "--reason", "Review", "--complete-task");
    assert.deepEqual([kept.status, kept.closeout.reason], ["kept", "Review"]);
    assert.match((await wtask(main, "task", "list")).stdout, /#1 +completed +Fix login +fix-login/);
    const { events } = await wtaskJson(main, "events", "--worktree", path, "--limit", "2");
    assert.deepEqual(
      events.map(({ event }) => event),
      ["worktree.keep", "worktree.closeout.keep"],
    );
  });

  itOnUnix("opens the editor, whose output stays out of the result", async () => {
    const open = (WTASK_EDITOR: string) =>
      withEnvironment({ WTASK_EDITOR }, () => wtask(main, "enter", "fix-login", "--open"));
    assert.deepEqual(await open("echo"), { code: 0, stdout: `${path}\n`, stderr: `${path}\n` });
    const absent = await open("no-such-editor");
    assert.deepEqual([absent.code, absent.stdout], [1, ""]);
  });

  it("takes --json and -C anywhere, but never from another option's value", async () => {
    const outside = temporaryFolder();
    for (const args of [
      ["-C", main, "--json", "task", "show", "1"],
      ["task", "--json", "show", "#1", "-C", main],
      ["-C", main, "task", "show", "1", "--json"],
    ]) {
      assert.equal(JSON.parse((await wtask(outside, ...args)).stdout).id, 1);
    }
    for (const text of ["-Very odd", "-Check this", "--json", "--help"]) {
      const { stdout } = await wtask(main, "task", "edit", "1", "--subject", text);
      assert.equal(stdout, `Changed #1 ${text}\n`);
    }
  });

  it("gives each kind of failure its exit code, and one JSON document", async () => {
    for (const [exitCode, code, ...args] of [
      [2, "bad_call"],
      [2, "bad_call", "frobnicate"],
      [2, "bad_call", "task", "show", "one"],
      [2, "bad_call", "task", "edit", "1"],
      [2, "bad_call", "list", "extra"],
      [2, "task_not_found", "task", "show", "9"],
      [2, "worktree_not_found", "status", "nope"],
      [2, "not_a_repository", "-C", temporaryFolder(), "list"],
      [3, "task_bound", "task", "delete", "1"],
      [3, "main_checkout", "keep", "."],
    ] as const) {
      const result = await wtask(main, ...args, "--json");
      const { error } = JSON.parse(result.stdout);
      assert.deepEqual([result.code, error.code], [exitCode, code], args.join(" "));
      assert.ok(result.stderr.includes(error.message));
    }
  });

  it("lists with a warning, but writes nothing, while the ledger is damaged", async () => {
    writeFileSync(ledgerPath(main), "{");
    const listed = await wtask(main, "list");
    assert.equal(listed.code, 0);
    assert.match(listed.stdout, /fix-login/);
    assert.match(listed.stderr, /^warning: The ledger .* cannot be read[^]*doctor --fix/);
    assert.equal((await wtask(main, "task", "add", "New")).code, 1);
  });

  it("finishes its work when nobody reads its output", async () => {
    const { child, finished } = startWtask(main, ["task", "add", "Unread"]);
    finished.catch(() => undefined);
    child.stdout.destroy();
    assert.equal(await new Promise((resolve) => child.on("exit", resolve)), 0);
    assert.equal((await wtaskJson(main, "task", "show", "2")).subject, "Unread");
  });

  it("aligns wide characters", async () => {
    const other = makeRepository();
    await wtask(other, "task", "add", "修复登录");
    await wtask(other, "task", "claim", "1", "--owner", "ann");
    assert.equal(
      (await wtask(other, "task", "list")).stdout,
      "ID  STATUS       SUBJECT   OWNER\n#1  in_progress  修复登录  ann\n",
    );
  });
});
