import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import type { Worktree } from "../../../../src/core/manager";
import { git } from "../../../support/sandbox";
import { isUsersText, pictureOf } from "../picture";
import { commitFile, healthy, takeBack, type Step } from "./user-steps";
import type { ExpectedTask, Tree, World } from "./world";

const NAMES = ["one", "two", "team/three"];
const STRATEGIES = ["merge", "squash", "rebase", "cherry-pick"] as const;

/** What each of our operations should do to the model. */
export const OUR_STEPS: Record<string, Step> = {
  async create(world, pick) {
    const name = pick(NAMES);
    const newTask = pick([undefined, { subject: name }]);
    const branch = pick([undefined, undefined, name.includes("/") ? name : `wt/${name}`]);
    const made = await world.attempt(() =>
      world.manager.worktrees.create({ name, newTask, branch }),
    );
    if (!made || made.existed) return;
    if (newTask) world.tasks.push({ id: made.task_id, status: "pending", owner: null });
    const { key, path, task_id: task } = made;
    assert.equal(git(path, "status", "--porcelain", "--ignored"), "");
    const state = { status: "active", health: "ok", locked: false } as const;
    world.live.push({ name, path, key, task, ...state, made: [], picture: pictureOf(path) });
  },
  async setUp(world, pick) {
    const tree = pick(healthy(world));
    await on(world, tree, (it) => world.manager.setup.run(it), true);
    tree.picture = pictureOf(tree.path);
  },
  prepareSpare: ({ manager }) => manager.spare.prepare(),

  async enter(world, pick) {
    const tree = pick(world.live);
    const owner = world.taskOf(tree)?.owner ?? undefined;
    const enter = (it: string) => world.manager.worktrees.enter(it, undefined, { owner });
    if (!(await on(world, tree, enter, tree.health === "ok"))) return;
    tree.status = "active";
    const task = world.taskOf(tree);
    if (task?.status === "pending") task.status = "in_progress";
  },
  async keep(world, pick) {
    const tree = pick(world.live);
    await on(world, tree, world.manager.worktrees.keep, true);
    tree.status = "kept";
  },
  async toggleLock(world, pick) {
    const tree = pick(healthy(world));
    await on(world, tree, world.manager.upkeep[tree.locked ? "unlock" : "lock"], true);
    tree.locked = !tree.locked;
  },
  async rename(world, pick) {
    const [tree, name] = [pick(world.live), pick(NAMES)];
    const renamed = await on(world, tree, (it) => world.manager.upkeep.rename(it, name));
    if (renamed) Object.assign(tree, { name, path: renamed.path });
  },
  async move(world, pick) {
    const [tree, path] = [pick(world.live), join(dirname(world.main), world.unique("place"))];
    const allowed = tree.health === "ok" && !tree.locked;
    if (await on(world, tree, (it) => world.manager.upkeep.move(it, path), allowed))
      tree.path = path;
  },
  async repair(world) {
    await world.manager.upkeep.repair();
    for (const tree of world.live) if (tree.health === "broken") tree.health = "ok";
  },

  async addTask(world) {
    const { id } = await world.manager.tasks.add({ subject: world.unique("Task ") });
    world.tasks.push({ id, status: "pending", owner: null });
  },
  async bind(world, pick) {
    const [task, tree] = [pick(world.tasks), pick(healthy(world))];
    const taken = tree.task !== null || world.live.some((it) => it.task === task.id);
    const allowed = tree.task === task.id || (!taken && task.status !== "completed");
    if (await world.attempt(() => world.manager.tasks.bind(task.id, tree.path), allowed)) {
      tree.task = task.id;
    }
  },
  async unbind(world, pick) {
    const tree = pick(world.live.filter(({ task }) => task));
    const allowed = world.taskOf(tree).owner === null;
    if (await world.attempt(() => world.manager.tasks.unbind(tree.task), allowed)) tree.task = null;
  },
  async claim(world, pick) {
    const [task, owner] = [pick(world.tasks), pick(["ann", "bob"])];
    const allowed = task.status !== "completed" && (task.owner ?? owner) === owner;
    if (await world.attempt(() => world.manager.tasks.claim(task.id, owner), allowed)) {
      Object.assign(task, { owner, status: "in_progress" });
    }
  },
  async complete(world, pick) {
    const task = pick(world.tasks);
    await world.manager.tasks.complete(task.id);
    task.status = "completed";
  },

  async remove(world, pick) {
    const tree = pick(world.live);
    const removing = (it: string) => world.manager.removal.remove(it, { task: "complete" });
    const allowed = tree.locked || holdsOnlyCopy(world, tree) ? false : undefined;
    if (await on(world, tree, removing, allowed)) trashed(world, tree);
  },
  async discard(world, pick) {
    const tree = pick(world.live);
    const options = { task: "release", discard: true } as const;
    const allowed = tree.health === "broken" ? undefined : !tree.locked;
    if (await on(world, tree, (it) => world.manager.removal.remove(it, options), allowed)) {
      trashed(world, tree);
    }
  },
  async clean(world) {
    const isClaimed = (tree: Tree) =>
      world.taskOf(tree)?.owner && world.taskOf(tree).status !== "completed";
    const precious = world.live.filter(
      (tree) => tree.locked || holdsOnlyCopy(world, tree) || isClaimed(tree),
    );
    for (const { path } of (await world.manager.upkeep.clean({ apply: true })).removed) {
      const tree = world.live.find((it) => it.path === path);
      assert.ok(!precious.includes(tree) && !tree.name.startsWith("theirs"));
      trashed(world, tree);
    }
  },
  async restore(world, pick) {
    await restore(world, pick(world.trash), pick([undefined, world.unique("back")]));
  },
  compact: ({ manager }) => manager.removal.compactTrash(),
  async emptyTrash(world, pick) {
    const tree = pick(world.trash);
    await world.manager.removal.emptyTrash(tree.key);
    world.trash = world.trash.filter((it) => it !== tree);
  },
  async deleteBranch(world, pick) {
    const { upkeep } = world.manager;
    const { key } = pick(world.trash);
    await world.attempt(async () =>
      upkeep.deleteBranch(await upkeep.planBranchDeletion(key), { discard: true }),
    );
  },
  integrate: (world, pick) => integrate(world, pick(healthy(world)), pick(STRATEGIES)),
  async squashTwice(world, pick) {
    const tree = pick(healthy(world));
    commitFile(tree, world.unique("text"));
    if (!(await integrate(world, tree, "squash"))) return;
    takeBack(tree);
    await world.check();
    await integrate(world, tree, pick(["squash", ...STRATEGIES]));
  },
  async landAndRevert(world, pick) {
    const tree = pick(healthy(world));
    commitFile(tree, world.unique("text"));
    const before = git(world.main, "rev-parse", "HEAD");
    await integrate(world, tree, pick(STRATEGIES));
    if (git(world.main, "rev-parse", "HEAD") === before) return;
    const line = git(world.main, "rev-list", "--first-parent", `${before}..HEAD`).split("\n");
    // A revert of an empty commit has nothing to commit, and git would stop at it.
    for (const landed of line) {
      git(world.main, "revert", "--no-commit", "-m", "1", landed);
      git(world.main, "commit", "--allow-empty", "--no-edit");
    }
  },
};

/** Whether it landed. */
async function integrate(world: World, tree: Tree, strategy: (typeof STRATEGIES)[number]) {
  const report = await world.attempt(() =>
    world.manager.integration.integrate([tree.path], { strategy }),
  );
  assert.equal(git(world.main, "status", "--porcelain"), "");
  if (report?.error) assert.match(report.error.code, /conflict|verify_failed/);
  else if (report) world.assertHasWork(report.integrations[0].target, tree);
  return report?.integrations[0].outcome === "landed";
}

/** Under a new name, nothing may stand in the way. */
export async function restore(world: World, tree: Tree, as: string | undefined) {
  const restoring = () => world.manager.removal.restore(tree.key, { as });
  const back = await world.attempt(restoring, as && tree.picture ? true : undefined);
  if (!back) return;
  world.trash = world.trash.filter((it) => it !== tree);
  const free = !world.live.some(({ task }) => task === tree.task);
  world.live.push({
    ...tree,
    name: as ?? tree.name,
    path: back.path,
    // A folder that the user deleted comes back with what git still had.
    health: "ok",
    picture: tree.picture ?? pictureOf(back.path),
    task: free ? tree.task : null,
  });
  adoptState(world, world.taskOf(tree));
}

async function on(
  world: World,
  tree: Tree,
  operation: (name: string) => Promise<Worktree>,
  allowed?: boolean,
) {
  const result = await world.attempt(() => operation(tree.path), allowed);
  if (result) tree.key = result.key;
  return result;
}

function trashed(world: World, tree: Tree) {
  world.live = world.live.filter((it) => it !== tree);
  world.trash.push(tree);
  const task = world.taskOf(tree);
  adoptState(world, task);
  assert.notEqual(task?.status, "in_progress");
}

/** A removal settles the task and a restore may undo that, by rules that have tests of their own. */
function adoptState(world: World, task: ExpectedTask | undefined) {
  if (!task) return;
  const { status, owner } = world.manager.tasks.get(task.id);
  Object.assign(task, { status, owner });
}

/** Judged from the user's own bytes, not from git status. */
function holdsOnlyCopy({ main }: World, { picture }: Tree) {
  if (!picture) return false;
  const { files, head, staged } = picture;
  if (staged || !git(main, "branch", "--contains", head)) return true;
  const committed = git(main, "grep", "-h", "", head).split("\n");
  // An edit among the packages asks no question, as the trash keeps it.
  return Object.entries(files).some(
    ([name, text]) =>
      !name.startsWith("node_modules") && isUsersText(text) && !committed.includes(text),
  );
}
