import assert from "node:assert/strict";
import { git } from "../../test/support/sandbox";
import { addGitWorktree, configure, createWorktree, node, timeRemoval } from "../fixture";
import { withClone, wtask } from "../fixture";
import type { Size } from "../generate";
import { inTurns, settle, time, type Figures } from "../measure";
import type { Row, Scenario } from "../scenario";

/** Each worktree is timed coming and going, as a checkout of the large repository takes seconds. */
export const lifeCycle: Scenario = {
  sizes: ["tiny", "large"],
  onRequest: ["medium"],
  run: (size, runs) =>
    withClone(size, (plain) =>
      withClone(size, async (spared) => {
        configure(spared, { spare: "always" });
        wtask(spared, "spare", "prepare");
        const ms = await inTurns(runs, [
          (run) => withGit(plain, `git-${run}`),
          (run) => withoutSpare(plain, `ours-${run}`),
          (run) => withSpare(spared, `ours-${run}`),
        ]);
        return rowsOf(size, ms);
      }),
    ),
};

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

function rowsOf(size: Size, ms: Figures<string>): Row[] {
  const large = size === "large";
  const gitAdd: Row["against"] = ["`git worktree add`", ms.gitAdd];
  const saved = (wait: number): Row["against"] => (wait > 0 ? ["the wait saved", wait] : undefined);
  const coldTargets = { tiny: { atMostExtra: ms.nodeStart + 100 }, large: { timesFaster: 1.4 } };
  return [
    { work: "`wtask create`, no spare", ours: ms.cold, against: gitAdd, target: coldTargets[size] },
    {
      work: "`wtask create`, with a spare",
      ours: ms.warm,
      against: gitAdd,
      target: large ? { timesFaster: 12 } : undefined,
    },
    { work: "Background: refilling the spare", ours: ms.refill, against: saved(ms.cold - ms.warm) },
    {
      work: "`wtask remove`",
      ours: ms.remove,
      against: ["`git worktree remove`", ms.gitRemove],
      target: large ? { timesFaster: 15 } : undefined,
    },
    {
      work: "Background: compacting the trash",
      ours: ms.compaction,
      against: saved(ms.gitRemove - ms.remove),
    },
  ];
}
