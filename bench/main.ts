import "../test/support/isolate-user";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join, resolve } from "node:path";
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
  "npm run bench -- [SCENARIO]... [--size tiny|medium|large]... [--repository PATH]... [--runs N]\n",
  ...Object.entries(scenarios).map(
    ([name, { sizes, onRequest = [] }]) =>
      `  ${name} (${[...sizes, ...onRequest.map((size) => `${size} on request`)].join(", ")})`,
  ),
  "\n--repository runs life-cycle on clones of a repository of your own.",
].join("\n");

runScript(async () => {
  const { values, positionals } = parseArgs({
    options: {
      size: { type: "string", multiple: true },
      repository: { type: "string", multiple: true },
      runs: { type: "string", default: "3" },
      help: { type: "boolean" },
    },
    allowPositionals: true,
  });
  if (values.help) return console.log(usage);
  const runs = Number(values.runs);
  if (!Number.isInteger(runs) || runs < 1) throw new Error("--runs takes a whole number above 0.");
  const { size: sizes, repository: repositories = [] } = values;
  const jobs = (positionals.length > 0 ? positionals : Object.keys(scenarios)).flatMap((name) => {
    if (!Object.hasOwn(scenarios, name))
      throw new Error(`No scenario is called ${name}.\n${usage}`);
    const { run, runOn, sizes: usual, onRequest = [] } = scenarios[name];
    const asked = [...usual, ...onRequest].filter((size) => sizes?.includes(size));
    const generated = sizes || repositories.length > 0 ? asked : usual;
    const named = runOn ? repositories.map(repositoryAt) : [];
    return [
      ...generated.map((size) => ({ name, on: size, run: () => run(size, runs) })),
      ...named.map((path) => ({ name, on: basename(path), run: () => runOn(path, runs) })),
    ];
  });
  if (jobs.length === 0) throw new Error(`No such scenario runs on that repository.\n${usage}`);

  console.log(
    `Medians of ${runs} runs on ${process.platform}, ${availableParallelism()} cores, ` +
      `Node ${process.versions.node}, ${git(".", "--version")}.\n\n${tableHead}`,
  );
  const failures: string[] = [];
  const durations: string[] = [];
  for (const { name, on, run } of jobs) {
    const started = Date.now();
    try {
      for (const row of await run()) console.log(formatRow(row, on));
    } catch (error) {
      console.error(`${name} on ${on} failed: ${messageOf(error)}`);
      failures.push(`${name} on ${on}`);
    }
    durations.push(`${name} on ${on}: ${Math.round((Date.now() - started) / 1000)} s`);
  }
  await deleteBusyClones();
  console.error(`\nThe run took, for ${durations.join("; ")}.`);
  if (failures.length > 0) throw new Error(`Failed: ${failures.join(", ")}.`);
});

/** npm runs a script in the project's folder, and says where it was called. */
function repositoryAt(given: string): string {
  const path = resolve(process.env.INIT_CWD ?? ".", given);
  if (![".git", "HEAD"].some((name) => existsSync(join(path, name))))
    throw new Error(`${path} is not the top folder of a git repository.`);
  return path;
}
