import "../test/support/isolate-user";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { messageOf, runScript } from "../scripts/project";
import { git } from "../test/support/sandbox";
import { deleteBusyClones } from "./fixture";
import { formatRow, tableHead } from "./report";
import type { Scenario } from "./scenario";
import { conflicts } from "./scenarios/conflicts";
import { editorLifeCycle, editorSave, editorScale, editorStart } from "./scenarios/editor";
import { lifeCycle } from "./scenarios/life-cycle";
import { list } from "./scenarios/list";
import { mcp } from "./scenarios/mcp";
import { packages } from "./scenarios/packages";
import { scaleEvents, scaleTasks, scaleUntracked, scaleWorktrees } from "./scenarios/scale";
import { stack } from "./scenarios/stack";
import { updateAll } from "./scenarios/update-all";
import { wide } from "./scenarios/wide";
import { scaleWork, work } from "./scenarios/work";

const scenarios: Record<string, Scenario> = {
  "life-cycle": lifeCycle,
  "packages-npm": packages("npm"),
  "packages-yarn": packages("yarn"),
  "packages-pnpm": packages("pnpm"),
  "packages-uv": packages("uv"),
  list,
  stack,
  conflicts,
  "update-all": updateAll,
  mcp,
  wide,
  work,
  "scale-work": scaleWork,
  "scale-worktrees": scaleWorktrees,
  "scale-tasks": scaleTasks,
  "scale-events": scaleEvents,
  "scale-untracked": scaleUntracked,
  "editor-life-cycle": editorLifeCycle,
  "editor-save": editorSave,
  "editor-start": editorStart,
  "editor-scale": editorScale,
};

const usage = [
  "npm run bench -- [SCENARIO]... [--size tiny|medium|large]... [--runs N]\n",
  ...Object.entries(scenarios).map(
    ([name, { sizes, onRequest = [] }]) =>
      `  ${name} (${[...sizes, ...onRequest.map((size) => `${size} on request`)].join(", ")})`,
  ),
].join("\n");

runScript(async () => {
  const { values, positionals } = parseArgs({
    options: {
      size: { type: "string", multiple: true },
      runs: { type: "string", default: "3" },
      help: { type: "boolean" },
    },
    allowPositionals: true,
  });
  if (values.help) return console.log(usage);
  const runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs takes a whole number above 0.");
  const jobs = (positionals.length > 0 ? positionals : Object.keys(scenarios)).flatMap((name) => {
    if (!Object.hasOwn(scenarios, name))
      throw new Error(`No scenario is called ${name}.\n${usage}`);
    const { sizes, onRequest = [] } = scenarios[name];
    const asked = [...sizes, ...onRequest].filter((size) => values.size?.includes(size));
    return (values.size ? asked : sizes).map((size) => ({ name, size }));
  });
  if (jobs.length === 0) throw new Error(`No scenario runs at that size.\n${usage}`);

  console.log(
    `Medians of ${runs} runs on ${process.platform}, ${availableParallelism()} cores, ` +
      `Node ${process.versions.node}, ${git(".", "--version")}.\n\n${tableHead}`,
  );
  const failures: string[] = [];
  const durations: string[] = [];
  for (const { name, size } of jobs) {
    const started = Date.now();
    try {
      for (const row of await scenarios[name].run(size, runs)) console.log(formatRow(row, size));
    } catch (error) {
      console.error(`${name} on ${size} failed: ${messageOf(error)}`);
      failures.push(`${name} on ${size}`);
    }
    durations.push(`${name} on ${size}: ${Math.round((Date.now() - started) / 1000)} s`);
  }
  await deleteBusyClones();
  console.error(`\nThe run took, for ${durations.join("; ")}.`);
  if (failures.length > 0) throw new Error(`Failed: ${failures.join(", ")}.`);
});
