import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import * as fc from "fast-check";
import { commit, git, makeRepository, read, rejectsWith, write } from "../../support/sandbox";
import { makeScenario } from "../integration/scenario";

const numRuns = Number(process.env.WTASK_MODEL_RUNS ?? 4);
const seed = Number(process.env.WTASK_MODEL_SEED ?? 1);

const ACTIONS = [
  ...["start", "startOn", "startOn", "startAfter", "edit", "editTheirs", "editMain"],
  ...["amend", "amend", "drop", "update", "update", "rebase", "rebase"],
  ...["land", "land", "landAll", "theirSquash", "forget"],
] as const;
const STRATEGIES = ["merge", "squash", "rebase", "cherry-pick"] as const;
const SLOTS = 40;

/** `who` and `how` choose among what is possible at that point. */
interface Step {
  action: (typeof ACTIONS)[number];
  who: number;
  how: number;
}

describe("random graphs of tasks that are amended, updated and landed", () => {
  it("never conflict, and bring every edit to the target exactly once", async function () {
    this.timeout(numRuns * 120_000);
    const number = fc.noBias(fc.nat(59));
    const action = fc.noBias(fc.constantFrom(...ACTIONS));
    const steps = fc.array(fc.record({ action, who: number, how: number }), {
      minLength: 20,
      maxLength: 20,
    });
    await fc.assert(fc.asyncProperty(steps, play), { seed, numRuns, endOnFailure: true });
  });
});

/** An edit adds a line below a slot of one shared file, and a file of its own. Null takes both out. */
type Edits = Map<number, string | null>;

interface Node {
  name: string;
  path: string;
  task: number;
  parents: Node[];
  edits: Edits;
  /** The slot that its last commit wrote, while that commit is its head. */
  last: number | null;
  landed: boolean;
  gone: boolean;
}

function setSlot(top: string, slot: number, value: string | null) {
  const shared = read(top, "shared.txt").replace(
    new RegExp(`^slot ${slot}\n(= .*\n)?`, "m"),
    `slot ${slot}\n${value === null ? "" : `= ${value}\n`}`,
  );
  write(top, { "shared.txt": shared });
  if (value === null) rmSync(join(top, `${slot}.own`), { force: true });
  else write(top, { [`${slot}.own`]: `${value}\n` });
}

function filesWith(edits: Edits) {
  const slots = Array.from({ length: SLOTS }, (_, slot) => [slot, edits.get(slot)] as const);
  const block = ([slot, value]: (typeof slots)[number]) =>
    `slot ${slot}\n${value ? `= ${value}\n` : ""}${["a", "b", "c", "d"].map((it) => `${it}${slot}\n`).join("")}`;
  const own = slots.flatMap(([slot, value]) => (value ? [[`${slot}.own`, `${value}\n`]] : []));
  return { "shared.txt": slots.map(block).join(""), ...Object.fromEntries(own) } as Record<
    string,
    string
  >;
}

function filesIn(top: string) {
  const names = readdirSync(top).filter((name) => /\.(txt|own)$/.test(name));
  return Object.fromEntries(names.map((name) => [name, read(top, name)]));
}

/** The unlanded ones below it, bottom first. */
function below(node: Node): Node[] {
  const parents = node.parents.filter(({ landed }) => !landed);
  return [...new Set(parents.flatMap((it) => [...below(it), it]))];
}

async function play(steps: Step[]) {
  const { main, manager, integration } = await makeScenario(
    {},
    makeRepository(filesWith(new Map())),
  );
  const nodes: Node[] = [];
  const inTarget: Edits = new Map();
  /** A child has rewritten these, so their owners leave them alone. */
  const takenOver = new Set<number>();
  const story: string[] = [];
  let [slots, values] = [0, 0];
  const told = () => story.join("; ");
  const open = () => nodes.filter(({ landed }) => !landed);

  const edit = (node: Node, slot: number, value: string | null, ...options: string[]) => {
    setSlot(node.path, slot, value);
    git(node.path, "add", "--all");
    git(node.path, "commit", "--allow-empty", "-m", `Edit ${++values}`, ...options);
    node.edits.set(slot, value);
    node.last = slot;
  };
  const fresh = (node: Node) => `${node.name} ${values}`;

  const start = async (parents: Node[], asBlockers = false) => {
    const name = `w${nodes.length}`;
    story.push(`${name} ${asBlockers ? "after" : "on"} [${parents.map((it) => it.name).join()}]`);
    const blockers = asBlockers ? parents.map(({ task }) => task) : [];
    for (const id of blockers.filter((it) => manager.tasks.get(it).status !== "completed"))
      await manager.tasks.complete(id);
    const { id: task } = await manager.tasks.add({ subject: name, blockedBy: blockers });
    const fromTask = asBlockers ? undefined : parents[0]?.task;
    const { path } = await manager.worktrees.create({ name, taskId: task, fromTask });
    const node: Node = {
      name,
      path,
      task,
      parents,
      edits: new Map(),
      last: null,
      landed: false,
      gone: false,
    };
    nodes.push(node);
    edit(node, slots++, fresh(node));
  };

  const update = async (node: Node, rebase: boolean) => {
    story.push(`${rebase ? "rebase" : "update"} ${node.name}`);
    const { files, outcome } = await integration.updateFromTarget(node.name, { rebase });
    assert.deepEqual(files, [], told());
    if (outcome === "updated") node.last = null;
    const here = filesIn(node.path);
    const parents = node.parents.filter(({ landed }) => !landed);
    const wanted = parents.length > 0 ? parents.flatMap(({ edits }) => [...edits]) : inTarget;
    for (const [slot, value] of new Map([...wanted, ...node.edits])) {
      if (takenOver.has(slot) && !node.edits.has(slot)) continue;
      assert.equal(here[`${slot}.own`], value ? `${value}\n` : undefined, told());
    }
    const again = await integration.updateFromTarget(node.name, { rebase });
    assert.equal(again.outcome, "up_to_date", told());
  };

  const arrive = (node: Node) => {
    node.landed = true;
    for (const [slot, value] of node.edits) inTarget.set(slot, value);
  };

  const land = async (group: Node[], how: number) => {
    const strategy = STRATEGIES[how % STRATEGIES.length];
    story.push(`${strategy} ${group.map(({ name }) => name).join()}`);
    const topFirst = group.map(({ name }) => name).reverse();
    const { error, integrations } = await integration.integrate(topFirst, { strategy });
    assert.equal(error?.message, undefined, told());
    assert.deepEqual(
      new Set(integrations.map(({ outcome }) => outcome)),
      new Set(["landed"]),
      told(),
    );
    group.forEach(arrive);
  };

  const take = async ({ action, who, how }: Step) => {
    const node = open()[who % open().length] as Node | undefined;
    if (action === "start" || !node) return start([]);
    const isFree = node.last !== null && !takenOver.has(node.last);
    if (action === "startOn") return start([node]);
    if (action === "startAfter") {
      const present = nodes.filter(({ gone }) => !gone);
      return start([...new Set([node, present[how % present.length]])], true);
    }
    if (action === "update" || action === "rebase") return update(node, action === "rebase");
    if (action === "landAll") return land([...below(node), node], how);
    if (action === "land") {
      if (below(node).length > 0) {
        await rejectsWith(integration.integrate([node.name]), "parent_not_landed");
      }
      return land([below(node)[0] ?? node], how);
    }
    if (action === "theirSquash") {
      const bottom = below(node)[0] ?? node;
      story.push(`their squash of ${bottom.name}`);
      for (const [slot, value] of bottom.edits) setSlot(main, slot, value);
      commit(main, {}, "Squashed");
      return arrive(bottom);
    }
    if (action === "editMain") {
      story.push("edit main");
      inTarget.set(slots, `main ${++values}`);
      setSlot(main, slots++, `main ${values}`);
      return void commit(main, {});
    }
    if (action === "forget") {
      const done = nodes.find(({ landed, gone }) => landed && !gone);
      if (!done) return;
      story.push(`forget ${done.name}`);
      await manager.removal.remove(done.name, { task: "complete" });
      git(main, "branch", "-D", `wt/${done.name}`);
      return void (done.gone = true);
    }
    if (action === "editTheirs") {
      const [slot] = node.parents
        .flatMap(({ edits }) => [...edits])
        .flatMap(([it, value]) => (value && !takenOver.has(it) ? it : []));
      if (slot === undefined) return;
      await update(node, how % 2 === 0);
      story.push(`${node.name} rewrites ${slot}`);
      takenOver.add(slot);
      for (const parent of node.parents) if (parent.edits.has(slot)) parent.last = null;
      return edit(node, slot, fresh(node));
    }
    if (
      action === "drop" &&
      isFree &&
      node.last !== null &&
      [...node.edits.values()].filter(Boolean).length > 1
    ) {
      story.push(`${node.name} resets`);
      const isOnlyEdit = git(node.path, "diff", "--name-status", "HEAD~", "HEAD").includes("A\t");
      if (!isOnlyEdit) return;
      git(node.path, "reset", "--hard", "HEAD~");
      node.edits.set(node.last, null);
      return void (node.last = null);
    }
    if (action === "amend" && isFree && node.last !== null) {
      story.push(`${node.name} amends`);
      return edit(node, node.last, fresh(node), "--amend");
    }
    story.push(`${node.name} edits`);
    edit(node, slots++, fresh(node));
  };

  const check = async () => {
    assert.deepEqual(filesIn(main), filesWith(inTarget), told());
    const listed = await manager.worktrees.list();
    for (const node of open()) {
      const parents = node.parents.filter(({ landed }) => !landed).map(({ name }) => name);
      const found = listed.find(({ name }) => name === node.name);
      assert.deepEqual(found?.parents.toSorted(), parents.toSorted(), `${node.name}: ${told()}`);
    }
  };

  const checkReviews = async () => {
    assert.deepEqual(await integration.conflicts(), { conflicts: [], unknown: [] }, told());
    for (const { name, edits } of open()) {
      let patch = "";
      await integration.readPatch(
        { name, binary: false },
        async (it) => void (patch = await text(it)),
      );
      const own = [...edits.values()].flatMap((value) => (value ? `+= ${value}` : []));
      assert.deepEqual(patch.match(/^\+= .*/gm)?.toSorted(), own.toSorted(), `${name}: ${told()}`);
    }
  };

  await start([]);
  await start([nodes[0]]);
  for (const [index, step] of steps.entries()) {
    await take(step);
    await check();
    if (index % 4 === 3) await checkReviews();
  }
  for (const [index, node] of open().entries()) await land([node], steps[index % steps.length].how);
  await check();
}
