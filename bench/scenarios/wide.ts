// Shapes of repository that nothing was tuned to. Each command is set against itself without them.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { commit, git } from "../../test/support/sandbox";
import { addBranches, addHistory, addIgnoredFiles, addSubmodules } from "../crowds";
import { withClone, wtask } from "../fixture";
import { medians, time, type Figures } from "../measure";
import type { Row, Scenario } from "../scenario";

interface Width {
  fill(main: string): unknown;
  /** An ignored folder of the main checkout that each worktree borrows. */
  lends?: string;
}

const widths: Record<string, Width> = {
  "50,000 ignored files": { fill: (main) => addIgnoredFiles(main, 50_000), lends: "node_modules" },
  "20,000 branches": { fill: (main) => addBranches(main, 20_000) },
  "20,000 commits behind": { fill: (main) => addHistory(main, 20_000) },
  "10 submodules": { fill: (main) => addSubmodules(main, 10) },
};

export const wide: Scenario = {
  sizes: ["tiny"],
  async run(size, runs) {
    const measure = (width: Width): Promise<Figures<string>> =>
      withClone(size, async (main) => {
        git(main, "tag", "start");
        await width.fill(main);
        return medians(runs, (run) => timeTask(main, `task-${run}`, width));
      });
    const plain = await measure({ fill: () => undefined });
    const rows: Row[] = [];
    for (const [what, width] of Object.entries(widths)) {
      for (const [command, ours] of Object.entries(await measure(width))) {
        rows.push({
          work: `\`wtask ${command}\`, ${what}`,
          ours,
          against: ["without them", plain[command]],
        });
      }
    }
    return rows;
  },
};

async function timeTask(main: string, name: string, { lends }: Width): Promise<Figures<string>> {
  const figures: Figures<string> = {};
  const timed = async (command: string, ...args: string[]): Promise<string> => {
    let output = "";
    figures[command] = await time(() => (output = wtask(main, ...command.split(" "), ...args)));
    return output;
  };
  const { path } = JSON.parse(await timed("create", name, "--from", "start", "--json"));
  commit(path, { [`${name}.txt`]: `${name}\n` });
  if (lends) renameSync(join(main, lends), join(path, lends));
  await timed("list --status");
  await timed("status", name);
  await timed("diff", name);
  await timed("conflicts");
  await timed("clean");
  await timed("doctor");
  await timed("remove", name);
  await timed("restore", name);
  await timed("integrate", name);
  if (lends) renameSync(join(path, lends), join(main, lends));
  wtask(main, "remove", name);
  return figures;
}
