import assert from "node:assert/strict";
import { WorktreeManager } from "../../src/core/manager";
import { configure, withClone, wtask } from "../fixture";
import type { Size } from "../generate";
import { medians, time } from "../measure";
import type { Scenario } from "../scenario";

/** Milliseconds for `count` independent tasks, whose agent takes `seconds` and writes one file. */
function workThrough(size: Size, count: number, seconds: number): Promise<number> {
  return withClone(size, async (main) => {
    const agent = [
      "sh",
      "-c",
      `sleep ${seconds}; echo done > task-$WTASK_TASK_ID.txt`,
      "${prompt}",
    ];
    configure(main, { spare: "never", agents: { scripted: agent }, verify: ["exit 0"] });
    const manager = await WorktreeManager.open(main);
    for (let id = 1; id <= count; id++) await manager.tasks.add({ subject: `Task ${id}` });
    const ms = await time(() => wtask(main, "work", "--agent", "scripted", "--jobs", "4"));
    assert.ok(manager.tasks.list().every(({ status }) => status === "completed"));
    return ms;
  });
}

export const work: Scenario = {
  sizes: ["tiny"],
  onRequest: ["medium"],
  run: async (size, runs) => {
    const { ms } = await medians(Math.min(runs, 3), async () => ({
      ms: await workThrough(size, 12, 5),
    }));
    return [
      {
        work: "`wtask work --jobs 4`, 12 tasks of 5 s",
        ours: ms,
        against: ["the agents' time alone", 15_000],
        target: { atMostTimes: 1.2 },
      },
    ];
  },
};

/** One run of each is already the mean of many tasks. */
export const scaleWork: Scenario = {
  sizes: ["tiny"],
  run: async (size) => {
    const few = (await workThrough(size, 20, 0)) / 20;
    const many = (await workThrough(size, 200, 0)) / 200;
    return [
      {
        work: "`wtask work`, each of 200 tasks",
        ours: many,
        against: ["each of 20", few],
        target: { atMostTimes: 1 },
      },
    ];
  },
};
