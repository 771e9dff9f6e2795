import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { eventually, git, hasEnded, itOnUnix, read, write } from "../support/sandbox";
import { temporaryFolder, withEnvironment } from "../support/sandbox";
import { projectWithAgent } from "../support/scripted-agent";
import { startWtask, wtask, wtaskJson } from "../support/wtask";

const WORK = ["work", "--agent", "bot"];
const HALF_DONE = `if (turn === 1) { put("half"); await until("never"); } put("rest")`;

async function halfDone() {
  const project = await projectWithAgent(HALF_DONE, [[]]);
  const run = startWtask(project.main, [...WORK, "--json"]);
  await eventually(() => project.turns(1).length);
  const { path } = await project.manager.worktrees.get("job-1");
  await eventually(() => git(path, "--no-optional-locks", "status", "--short"));
  return { ...project, ...run, pid: project.turns(1)[0].pid };
}

async function goesOn(main: string) {
  assert.equal((await wtaskJson(main, "task", "show", "1")).work, "interrupted");
  assert.equal((await wtaskJson(main, "work")).tasks[0].outcome, "completed");
  assert.equal(git(main, "diff", "--name-only", "main", "wt/job-1"), "half\nrest");
}

describe("wtask work", () => {
  it("says once what it runs, and ends with what needs the user", async () => {
    const script = `console.log("Thinking"); if (id === 1) process.exit(3); put("job")`;
    const { main } = await projectWithAgent(script, [[], [1], []]);
    const first = await wtask(main, ...WORK);
    assert.equal(first.code, 1);
    assert.match(first.stderr, /with your rights/);
    assert.match(first.stdout, /^1 of 3 completed\.\n#1 Job 1: needs you\. bot failed with exit/);
    assert.match(first.stdout, /#2 Job 2: waits for #1/);
    assert.match((await wtask(main, "logs", "job-1")).stdout, /Thinking/);
    assert.match((await wtask(main, "task", "list")).stdout, /needs you/);
    assert.doesNotMatch((await wtask(main, ...WORK, "1")).stderr, /with your rights/);
  });

  it("lists all worktrees only once for each task", async () => {
    const { main } = await projectWithAgent(`put("job")`, [[], []]);
    const trace = join(temporaryFolder(), "trace");
    await withEnvironment({ GIT_TRACE: trace }, () => wtaskJson(main, ...WORK));
    assert.equal(read(trace).match(/git worktree list/g).length, 2);
  });

  it("keeps the agent's output apart from that of a server called agent", async () => {
    const serve = { agent: `node -e "console.log('Serving'); process.exit(1)"` };
    const script = `put("job"); console.log("Thinking")`;
    const { main, manager } = await projectWithAgent(script, [[]], { serve });
    await wtaskJson(main, ...WORK);
    await wtask(main, "serve", "job-1");
    const [agent, server] = await manager.servers.readLogs("job-1");
    assert.match(agent.output, /Thinking/);
    assert.match(server.output, /Serving/);
  });

  it("refuses bad input before it takes a task", async () => {
    const { main, manager } = await projectWithAgent("", [[]]);
    for (const bad of [["1", "9"], ["--jobs", "0"], ["--timeout", "0"], ["--agent=nobody"]])
      assert.equal((await wtask(main, ...WORK, ...bad)).code, 2, bad.join(" "));
    assert.equal(manager.tasks.get(1).status, "pending");
  });

  itOnUnix("ends its agents on Ctrl+C, and goes on later", async () => {
    const { main, child, finished, pid } = await halfDone();
    child.kill("SIGINT");
    const { code, stdout } = await finished;
    assert.deepEqual([code, JSON.parse(stdout).tasks[0].outcome], [1, "stopped"]);
    await hasEnded(pid);
    await goesOn(main);
  });

  it("can be stopped from elsewhere", async () => {
    const { main, finished, pid } = await halfDone();
    assert.deepEqual(await wtaskJson(main, "work", "--stop"), { stopped: [1] });
    await Promise.all([finished, hasEnded(pid)]);
    await goesOn(main);
  });

  it("goes on after a kill", async () => {
    const { main, child, finished, pid } = await halfDone();
    child.kill("SIGKILL");
    await finished;
    await goesOn(main);
    await hasEnded(pid);
  });

  it("ends its agent when killed, and takes no later edit for the agent's", async () => {
    const { main, manager, child, pid } = await halfDone();
    const { path } = await manager.worktrees.get("job-1");
    child.kill("SIGKILL");
    await hasEnded(pid);
    const gitDir = git(path, "rev-parse", "--absolute-git-dir");
    await eventually(() => Number(read(gitDir, "wtask-agent-until")) < Date.now() - 50);
    const reason = async () =>
      JSON.parse((await wtask(main, "work", "--json")).stdout).tasks[0].reason;
    rmSync(join(path, "README.md"));
    assert.equal(await reason(), "uncommitted_work");
    git(path, "checkout", "README.md");
    write(path, { half: "Mine\n" });
    assert.equal(await reason(), "uncommitted_work");
    assert.equal(git(path, "status", "--short"), "?? half");
  });

  it("shares the tasks with a second run", async () => {
    const { main, turns } = await projectWithAgent(`put("job-" + id)`, [[], [], [], [1]]);
    await Promise.all([1, 2].map(() => wtaskJson(main, ...WORK, "--jobs", "2")));
    assert.deepEqual(
      [1, 2, 3, 4].map((id) => turns(id).length),
      [1, 1, 1, 1],
    );
  });
});
