import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json";
import { projectRoot } from "../../scripts/project";
import { runInExtensionHost } from "../../scripts/vscode/extension-host";
import type { Settings } from "../../scripts/vscode/profile";
import { temporaryFolder, write } from "../../test/support/sandbox";
import { addEvents, addTasks, addUntrackedFiles } from "../crowds";
import {
  configure,
  createBusyWorktrees,
  createWorktree,
  putInUse,
  withBusyClone,
  withClone,
} from "../fixture";
import { medians, type Figures } from "../measure";
import type { Row, Scenario } from "../scenario";

const gitExtension = "VS Code's git extension";
const withoutGitExtension = { "git.enabled": false };

export const editorLifeCycle: Scenario = {
  sizes: ["medium"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      configure(main, { spare: "always" });
      const ms = await inWindow(main, "life-cycle", runs, { "git.detectWorktrees": false });
      const create = { work: "Editor: create with a spare", ours: ms.ourCreate };
      const remove = { work: "Editor: remove", ours: ms.ourRemove };
      return [
        { ...create, against: ["`git worktree add`", ms.gitCreate], target: { timesFaster: 4 } },
        { ...create, against: [gitExtension, ms.builtInCreate] },
        { ...remove, against: ["`git worktree remove`", ms.gitRemove], target: { timesFaster: 3 } },
        { ...remove, against: [gitExtension, ms.builtInRemove] },
      ];
    }),
};

export const editorSave: Scenario = {
  sizes: ["medium"],
  onRequest: ["large"],
  run: (size, runs) =>
    withClone(size, async (main) => {
      const worktree = createWorktree(main, "editing");
      await putInUse(worktree);
      const ms = await inWindow(worktree, "save", runs);
      return ["first", "second"].map((edit) => ({
        work: `Editor: save to status bar, ${edit} edit`,
        ours: ms[`${edit} ours`],
        against: [gitExtension, ms[`${edit} theirs`]],
        target: { timesFaster: 5 },
      }));
    }),
};

export const editorStart: Scenario = {
  sizes: ["medium"],
  run: (size, runs) =>
    withBusyClone(size, async (main): Promise<Row[]> => {
      const start = await medians(runs, () =>
        inWindow(main, "start", { worktrees: 20, compare: true }, withoutGitExtension),
      );
      return [
        { work: "Editor: activation", ours: start.activation, target: { atMost: 100 } },
        { work: "Editor: from loading to the rows of 20 worktrees", ours: start.rows },
        {
          work: "Editor: from loading to the state of 20 worktrees",
          ours: start.state,
          against: [gitExtension, start.builtInState],
          target: { timesFaster: 3 },
        },
        { work: "Editor: memory held", ours: start.memory, unit: "MB", target: { atMost: 30 } },
        {
          work: "Editor: git started in 5 idle seconds",
          ours: start.idleProcesses,
          unit: "processes",
          target: { atMost: 0 },
        },
        {
          work: "Editor: processor time in 5 idle seconds",
          ours: start.idleCpu,
          against: ["the host before activation", start.baselineCpu],
        },
      ];
    }),
};

export const editorScale: Scenario = {
  sizes: ["tiny"],
  async run(size, runs) {
    const measure = (share: number): Promise<Figures<string>> =>
      withClone(size, async (main) => {
        const worktrees = 200 * share;
        addUntrackedFiles((await createBusyWorktrees(main, worktrees))[0], 50_000 * share);
        addTasks(main, 5000 * share);
        addEvents(main, 1e6 * share);
        return medians(Math.ceil(runs / 3), () =>
          inWindow(main, "start", { worktrees }, withoutGitExtension),
        );
      });
    const [full, tenth] = [await measure(1), await measure(0.1)];
    const row = (figure: string, what: string): Row => ({
      work: `Editor, with all the crowds at once: ${what}`,
      ours: full[figure],
      against: ["a tenth", tenth[figure]],
      target: { atMostTimes: 10 },
    });
    return [
      row("state", "the state of every worktree"),
      { ...row("memory", "memory held"), unit: "MB" },
      row("longestPause", "the extension host's longest pause"),
    ];
  },
};

/** Calls `measure(input)` of a module in bench/in-host, in a new window on the folder. */
function inWindow(
  folder: string,
  module: string,
  input: unknown,
  settings?: Settings,
): Promise<Figures<string>> {
  const source = `
    import { measure } from "./bench/in-host/${module}";
    export const run = () => measure(${JSON.stringify(input)});`;
  return runInExtensionHost({ folder, source, settings, extension: dormantExtension() });
}

/** A copy that does not start by itself, so that a measurement can start the clock first. */
function dormantExtension(): string {
  const copy = temporaryFolder();
  for (const name of readdirSync(projectRoot)) {
    if (!/^(dist|media|l10n|package\.nls.*)$/.test(name)) continue;
    cpSync(join(projectRoot, name), join(copy, name), { recursive: true });
  }
  write(copy, { "package.json": JSON.stringify({ ...manifest, activationEvents: [] }) });
  return copy;
}
