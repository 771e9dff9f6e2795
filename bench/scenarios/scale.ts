import { cliPath } from "../../scripts/project";
import { addEvents, addTasks, addUntrackedFiles } from "../crowds";
import { createBusyWorktrees, createWorktree, node, withClone, wtask } from "../fixture";
import { settle, sideBySide, time } from "../measure";
import type { Row, Scenario } from "../scenario";

export const scaleWorktrees = againstATenth(200, "worktrees", createBusyWorktrees, [
  "list",
  "list --status",
]);

export const scaleTasks = againstATenth(5000, "tasks", addTasks, ["task list", "task add More"]);

// The latest events should cost the same however many there are; the quarter allows for noise.
export const scaleEvents = againstATenth(1e6, "events", addEvents, ["events --limit 20"], 1.25);

export const scaleUntracked = againstATenth(
  50_000,
  "untracked files",
  (main, count) => addUntrackedFiles(createWorktree(main, "crowded"), count),
  ["status crowded"],
);

function againstATenth(
  count: number,
  things: string,
  fill: (main: string, count: number) => unknown,
  commands: string[],
  atMostTimes = 10,
): Scenario {
  const compare = async (full: string, tenth: string, runs: number): Promise<Row[]> => {
    await fill(full, count);
    await fill(tenth, count / 10);
    await settle();
    const rows: Row[] = [];
    for (const command of commands) {
      const args = command.split(" ");
      const figures = await sideBySide(runs, {
        fullMs: () => time(() => wtask(full, ...args)),
        tenthMs: () => time(() => wtask(tenth, ...args)),
      });
      const [fullMb, tenthMb] = [full, tenth].map((main) => peakMegabytes(main, args));
      const work = `\`wtask ${command}\`, ${count.toLocaleString("en-US")} ${things}`;
      const target = { atMostTimes };
      rows.push(
        { work, ours: figures.fullMs, against: ["a tenth", figures.tenthMs], target },
        { work, ours: fullMb, against: ["a tenth", tenthMb], target, unit: "MB" },
      );
    }
    return rows;
  };
  return {
    sizes: ["tiny"],
    run: (size, runs) =>
      withClone(size, (full) => withClone(size, (tenth) => compare(full, tenth, runs))),
  };
}

function peakMegabytes(main: string, args: string[]): number {
  // On Linux, maxRSS starts at the size of the parent, which is larger than most commands.
  const kilobytes =
    process.platform === "linux"
      ? `/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]`
      : "process.resourceUsage().maxRSS";
  const runAndReport = `
    process.on("exit", () => fs.writeSync(1, "\\n" + ${kilobytes}));
    require(process.argv[1]);`;
  const output = node("-e", runAndReport, cliPath, "-C", main, ...args);
  return Number(output.split("\n").at(-1)) / 1024;
}
