import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { closeClients, connect } from "../../mcp/client";
import { openManager } from "../../support/manager";
import { git, makeRepository, read, write } from "../../support/sandbox";
import { wtaskJson } from "../../support/wtask";

const PROCESSES = 32;
const run = promisify(execFile);

/** Each member takes a task through a worktree. Every second keeps it, and the others remove it. */
export const KEPT_NAMES = Array.from({ length: PROCESSES / 2 }, (_, index) => `job-${index * 2}`);

/** Lets 32 processes work at once, while a user runs git in each of `checkouts`. Checks the outcome. */
export async function crowd(main: string, checkouts: string[]) {
  const contested = (await wtaskJson(main, "task", "add", "Contested")).id;
  git(main, "remote", "add", "origin", makeRepository());
  let working = true;
  const users = Promise.all(
    checkouts.map((checkout) => useGit(checkout, () => working, checkout === main)),
  );
  const members = await Promise.allSettled(
    Array.from({ length: PROCESSES }, (_, index) =>
      (index % 4 < 2 ? throughCli : throughMcp)(main, `job-${index}`, contested),
    ),
  );
  working = false;
  await closeClients();
  assert.deepEqual((await users).flat(), []);
  assert.deepEqual(
    members.filter(({ status }) => status === "rejected"),
    [],
  );

  const { manager } = await openManager(main);
  const tasks = manager.tasks.list().filter(({ id }) => id > contested);
  assert.equal(new Set(tasks.map(({ subject }) => subject)).size, PROCESSES);
  for (const { subject, status, worktree, worktree_state, last_worktree } of tasks) {
    const kept = KEPT_NAMES.includes(subject);
    assert.deepEqual(
      [status, worktree, worktree_state, last_worktree],
      ["completed", kept ? subject : null, kept ? "kept" : "removed", subject],
    );
  }

  const listed = await manager.worktrees.list({ removed: true });
  const branches = git(main, "branch", "--format=%(refname:short)").split("\n");
  assert.deepEqual(listed.map(({ branch }) => branch).sort(), branches.sort());
  for (const { name, path } of listed.filter(({ status }) => status === "kept")) {
    assert.equal(read(path, "work.txt"), name);
  }
  const { events, torn } = manager.events({ limit: 10_000 });
  const count = (name: string) =>
    events.filter(({ event, task_id }) => event === name && task_id >= contested).length;
  assert.deepEqual(
    [torn, count("worktree.create.after"), count("task.claimed")],
    [0, PROCESSES, 1],
  );
  assert.deepEqual((await manager.upkeep.doctor()).problems, []);
}

async function throughCli(main: string, name: string, contested: number) {
  const { id } = await wtaskJson(main, "task", "add", name);
  const { path } = await wtaskJson(main, "create", "--task", `${id}`);
  await wtaskJson(main, "task", "claim", `${contested}`, "--owner", name).catch((error) =>
    assert.match(error.message, /task_claimed/),
  );
  const kept = KEPT_NAMES.includes(name);
  if (kept) write(path, { "work.txt": name });
  await wtaskJson(main, kept ? "keep" : "remove", name, "--complete-task");
}

async function throughMcp(main: string, name: string, contested: number) {
  const { client } = await connect(main);
  // On a small machine a turn can take longer than the client would usually wait.
  const attempt = (tool: string, input = {}) =>
    client.callTool({ name: tool, arguments: input }, { timeout: 600_000 });
  const call = async (tool: string, input = {}) => {
    const { isError, content, structuredContent } = await attempt(tool, input);
    assert.ok(!isError, content[0].text);
    return structuredContent;
  };
  const { id } = await call("task_create", { subject: name });
  const { path } = await call("worktree_create", { task_id: id });
  await attempt("task_update", { task_id: contested, owner: name });
  const kept = KEPT_NAMES.includes(name);
  if (kept) write(path, { "work.txt": name });
  const { worktrees } = await call("worktree_list");
  assert.deepEqual(
    worktrees.filter(({ health, foreign }) => health !== "ok" || foreign),
    [],
  );
  await call("worktree_closeout", { name, action: kept ? "keep" : "remove", complete_task: true });
}

/** With 32 processes, whoever holds a ref's lock can go without a processor for longer than git waits. */
const PATIENT = ["-c", "core.filesRefLockTimeout=60000", "-c", "core.packedRefsTimeout=60000"];

/** Git's own race with any removal, described in docs/architecture.md. Only odd jobs are removed. */
const RECORD_VANISHED = /worktrees\/job-\d*[13579]\b.*No such file or directory/;

/** Everyday git commands, over and over. Returns those that failed. */
async function useGit(cwd: string, goOn: () => boolean, isMain: boolean) {
  const failures: string[] = [];
  const branch = git(cwd, "branch", "--show-current");
  // Two of the user's own commands must not meet either, so only one of them collects garbage.
  const commands = [
    ...["add mine.txt", "status", "commit -m Mine", "diff HEAD~", "log --all -1", "branch"],
    ...["worktree list", "switch --detach", `switch ${branch}`],
    ...(isMain ? ["fetch origin", "worktree prune", "gc"] : []),
  ];
  for (let round = 0; goOn(); round++) {
    write(cwd, { "mine.txt": `${round}` });
    for (const command of commands) {
      const args = [...PATIENT, ...command.split(" ")];
      await run("git", args, { cwd }).catch((error) => failures.push(error.message));
    }
  }
  return failures.filter((failure) => !RECORD_VANISHED.test(failure));
}
