import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { lines, makeScenario, node } from "../core/integration/scenario";
import { closeClients } from "../mcp/client";
import { commit, eventually, git, write } from "../support/sandbox";
import { DRIVERS, type Driver, type Request } from "./drivers";

type Scenario = Awaited<ReturnType<typeof makeScenario>>;
type Given = (scenario: Scenario) => Promise<unknown>;

const fix = { name: "fix" };
const dictated = "ana/eng-1234-users-are-logged-out-when-they-open-a-second-browser-tabs";
const withWork: Given = ({ committed }) => committed("fix", { "a.txt": lines({ 2: "fix" }) });
const withRemoteTopic: Given = async ({ main }) => {
  git(main, "remote", "add", "origin", main);
  git(main, "update-ref", "refs/remotes/origin/topic", "HEAD");
};
const squashed: Given = async (scenario) => {
  await scenario.committed("fix", { "b.txt": "1" }, { "b.txt": "2" });
  await scenario.integration.integrate(["fix"], { strategy: "squash" });
};
const againstMain: Given = async (scenario) => {
  await withWork(scenario);
  commit(scenario.main, { "a.txt": lines({ 2: "main" }) });
};
const verified: Given = async (scenario) => {
  scenario.configure({ verify: [node("")] });
  await withWork(scenario);
  await scenario.integration.verify("fix");
};

/** Task 2, with the worktree "next" if it is made `early`, waits for task 1 in "fix". */
const waiting =
  ({ early = false, completed = true } = {}): Given =>
  async (scenario) => {
    const { tasks, worktrees } = scenario.manager;
    await withWork(scenario);
    await tasks.add({ subject: "Next", blockedBy: [1] });
    if (early) await worktrees.create({ taskId: 2 });
    if (completed) await tasks.complete(1);
  };

/** A pattern is the refusal that is expected, and an object a part of the answer. */
const DECISIONS: [string, Given, keyof Driver, Request, RegExp | object][] = [
  ["a new name", async () => null, "create", fix, { branch: "wt/fix", existed: false }],
  [
    "the same request again",
    ({ manager }) => manager.worktrees.create(fix),
    "create",
    fix,
    { existed: true },
  ],
  ["a name that git refuses", async () => null, "create", { name: "a..b" }, /cannot be a name/],
  ["a remote's branch name", withRemoteTopic, "create", { name: "topic" }, /remote already has/],
  [
    "that name with a base",
    withRemoteTopic,
    "create",
    { name: "topic", from: "main" },
    { branch: "wt/topic" },
  ],
  [
    "a dictated branch",
    async () => null,
    "create",
    { ...fix, newBranch: dictated },
    { branch: dictated },
  ],
  [
    "a dictated branch that the remote has",
    withRemoteTopic,
    "create",
    { ...fix, newBranch: "topic" },
    /remote already has/,
  ],
  [
    "a branch in use",
    withWork,
    "create",
    { name: "other", branch: "wt/fix" },
    /already checked out/,
  ],
  [
    "a task that has attempts",
    async ({ manager }) => {
      await manager.tasks.add({ subject: "Try" });
      await manager.worktrees.create({ taskId: 1, attempt: 1 });
    },
    "create",
    { ...fix, task: 1 },
    /has attempts: try-attempt-1/,
  ],
  ["a task that is absent", async () => null, "create", { ...fix, task: 9 }, /no task #9/],
  [
    "setup",
    async ({ configure }) => configure({ setup: [node("")] }),
    "create",
    fix,
    { setup: { state: "done" } },
  ],
  ["a completed blocker", waiting(), "create", { name: "next", task: 2 }, { parent: "fix" }],
  [
    "a blocker completed since",
    waiting({ early: true }),
    "enter",
    { name: "next" },
    { parent: "fix" },
  ],
  [
    "an open blocker",
    waiting({ completed: false }),
    "claim",
    { name: "ann", task: 2 },
    /blocked by #1/,
  ],
  ["an unfinished task", withWork, "remove", fix, /not finished/],
  ["committed work", withWork, "remove", { ...fix, complete: true }, { status: "removed" }],
  [
    "uncommitted work",
    ({ edited }) => edited("fix", { "new.txt": "" }),
    "remove",
    { ...fix, complete: true },
    /to protect work/,
  ],
  [
    "a lock",
    async (it) => {
      await withWork(it);
      await it.manager.upkeep.lock("fix", "");
    },
    "remove",
    { ...fix, complete: true },
    /locked/,
  ],
  ["the main checkout", async () => null, "keep", { name: "." }, /main checkout/],
  ["a worktree", withWork, "keep", fix, { status: "kept" }],
];

const STATES: [string, Given, object][] = [
  [
    "new",
    ({ edited }) => edited("fix", { "new.txt": "" }),
    { changes: { files: 1, ahead: 0 }, merged: { state: "new" }, verified: "none", conflicts: [] },
  ],
  [
    "squashed",
    squashed,
    {
      changes: { ahead: 2, behind: 1 },
      merged: { state: "integrated", how: "squashed" },
      conflicts: [],
    },
  ],
  [
    "in conflict",
    againstMain,
    { merged: { state: "unmerged" }, conflicts: [{ with: "main", files: ["a.txt"] }] },
  ],
  [
    "in an unfinished merge",
    async (it) => {
      await againstMain(it);
      spawnSync("git", ["merge", "main"], { cwd: `${it.main}.worktrees/fix` });
    },
    { paused: "merge", unresolved: 1 },
  ],
  [
    "with a lock file that changed after the install",
    async ({ main, manager, configure }) => {
      commit(main, { "package.json": "{}", "package-lock.json": '{"lockfileVersion":3}' });
      configure({ setup: ["npm ci --offline --no-audit"], spare: "never" });
      const { path } = await manager.workflows.createReady(fix);
      write(path, { "package-lock.json": "{}" });
    },
    { packages: "outdated" },
  ],
  [
    "with a server",
    async (it) => {
      it.configure({ serve: { web: node("") } });
      await withWork(it);
    },
    { servers: [{ name: "web", state: "stopped", url: null }] },
  ],
  ["verified", verified, { verified: "passed" }],
  [
    "changed since",
    async (it) => {
      await verified(it);
      write(`${it.main}.worktrees/fix`, { "b.txt": "" });
    },
    { verified: "stale" },
  ],
];

/** As much of `actual` as `expected` speaks of. */
function partOf(actual, expected) {
  if (Array.isArray(actual)) return actual.map((it, index) => partOf(it, expected?.[index]));
  if (!actual || !expected || typeof expected !== "object") return actual;
  return Object.fromEntries(
    Object.keys(expected).map((key) => [key, partOf(actual[key], expected[key])]),
  );
}

describe("the manager, the command and MCP", () => {
  afterEach(closeClients);

  for (const [title, given, action, request, expected] of DECISIONS) {
    it(`decide alike on ${action}: ${title}`, async () => {
      for (const [frontEnd, open] of Object.entries(DRIVERS)) {
        const scenario = await makeScenario();
        await given(scenario);
        const decision = await (await open(scenario.main))[action](request);
        if (expected instanceof RegExp) assert.match(String(decision.refusal), expected, frontEnd);
        else
          assert.deepEqual(partOf(decision, { answer: expected }), { answer: expected }, frontEnd);
      }
    });
  }

  for (const [title, given, expected] of STATES) {
    it(`describe alike, as the editor's rows do, a worktree that is ${title}`, async () => {
      const scenario = await makeScenario();
      await given(scenario);
      for (const [frontEnd, open] of Object.entries(DRIVERS)) {
        const driver = await open(scenario.main);
        const [one, all] = [await driver.status(fix), await driver.list(fix)];
        assert.deepEqual(partOf(one.answer, expected), expected, frontEnd);
        assert.deepEqual(partOf(all.answer.worktrees[1], expected), expected, frontEnd);
      }
      const follower = scenario.manager.watching.follow({ onChange() {} }, { conflicts: true });
      const shown = () => JSON.stringify(partOf(follower.rows()[1]?.worktree, expected));
      await eventually(() => shown() === JSON.stringify(expected), 20_000).finally(() =>
        follower.dispose(),
      );
    });
  }
});
