import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { git } from "../../test/support/sandbox";
import { addGitWorktree, configure, createWorktree, node, timeRemoval } from "../fixture";
import { withCloneOf, wtask } from "../fixture";
import { generatedRepository, shapes, type Size } from "../generate";
import { inTurns, settle, time, type Figures } from "../measure";
import type { Row, Scenario, Target } from "../scenario";

type Targets = Partial<Record<"cold" | "warm" | "remove" | "start", Target>>;

const targets: Record<Size, Targets> = {
  tiny: { start: { atMostTimes: 2.2 } },
  medium: { cold: { timesFaster: 1.1 } },
  large: { cold: { timesFaster: 1.4 }, warm: { timesFaster: 20 }, remove: { timesFaster: 22 } },
};

/** For a real project of the size of Linux. A smaller one has no target. */
const hugeProject = { files: shapes.large.files, targets: { cold: { timesFaster: 1.5 } } };

/** Each worktree is timed coming and going, as a checkout of the large repository takes seconds. */
export const lifeCycle: Scenario = {
  sizes: ["tiny", "medium", "large"],
  run: async (size, runs) =>
    rowsOf(await measure(await generatedRepository(size), runs), targets[size]),
  runOn: async (repository, runs) => {
    const isHuge = countFiles(repository) >= hugeProject.files;
    return rowsOf(await measure(repository, runs), isHuge ? hugeProject.targets : {});
  },
};

function countFiles(repository: string): number {
  const options = { cwd: repository, encoding: "utf8", maxBuffer: Infinity } as const;
  return execFileSync("git", ["ls-tree", "-r", "HEAD"], options).split("\n").length - 1;
}

function measure(origin: string, runs: number): Promise<Figures<string>> {
  return withCloneOf(origin, (plain) =>
    withCloneOf(origin, (spared) => {
      configure(spared, { spare: "always" });
      wtask(spared, "spare", "prepare");
      return inTurns(runs, [
        (run) => withGit(plain, `git-${run}`),
        (run) => withoutSpare(plain, `ours-${run}`),
        (run) => withSpare(spared, `ours-${run}`),
      ]);
    }),
  );
}

async function withGit(main: string, name: string): Promise<Figures<string>> {
  await settle();
  const nodeStart = await time(() => node("-e", "0"));
  let path = "";
  const gitAdd = await time(() => (path = addGitWorktree(main, name)));
  const gitRemove = await timeRemoval(path, () => git(main, "worktree", "remove", path));
  return { nodeStart, gitAdd, gitRemove };
}

async function withoutSpare(main: string, name: string): Promise<Figures<string>> {
  await settle();
  let path = "";
  const cold = await time(() => (path = createWorktree(main, name)));
  const remove = await timeRemoval(path, () => wtask(main, "remove", name));
  return { cold, remove, compaction: await time(() => wtask(main, "trash", "compact")) };
}

async function withSpare(main: string, name: string): Promise<Figures<string>> {
  const spare = (): string => JSON.parse(wtask(main, "spare", "prepare", "--json")).path;
  const before = spare();
  await settle();
  const warm = await time(() => createWorktree(main, name));
  // The creation has started the refill, which `prepare` waits for.
  const refill = await time(() => assert.notEqual(spare(), before, "The spare was not used."));
  return { warm, refill };
}

function rowsOf(ms: Figures<string>, { cold, warm, remove, start }: Targets): Row[] {
  const gitAdd: Row["against"] = ["`git worktree add`", ms.gitAdd];
  const saved = (wait: number): Row["against"] => (wait > 0 ? ["the wait saved", wait] : undefined);
  const create = { work: "`wtask create`, no spare", ours: ms.cold };
  const nodeStart: Row["against"] = ["`node -e 0`", ms.nodeStart];
  return [
    { ...create, against: gitAdd, target: cold },
    ...(start ? [{ ...create, against: nodeStart, target: start }] : []),
    { work: "`wtask create`, with a spare", ours: ms.warm, against: gitAdd, target: warm },
    { work: "Background: refilling the spare", ours: ms.refill, against: saved(ms.cold - ms.warm) },
    {
      work: "`wtask remove`",
      ours: ms.remove,
      against: ["`git worktree remove`", ms.gitRemove],
      target: remove,
    },
    {
      work: "Background: compacting the trash",
      ours: ms.compaction,
      against: saved(ms.gitRemove - ms.remove),
    },
  ];
}
