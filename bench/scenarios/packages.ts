import { exec, execFileSync, execSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { cliPath } from "../../scripts/project";
import { has } from "../../test/support/packages";
import { commit, git, read } from "../../test/support/sandbox";
import { addGitWorktree, configure, createWorktree, withClone, wtask } from "../fixture";
import { inTurns, medians, settle, time, type Figures } from "../measure";
import { prepareProject, type Project, type Tool } from "../projects";
import type { Row, Scenario } from "../scenario";

const NEAR_MS = 300;
const AT_ONCE = 4;
const QUEUE = 3;

/** Two clones of one project: ours as it comes, and one that keeps nothing ahead. */
interface Bench extends Project {
  ours: string;
  plain: string;
}

let made = 0;
const nextName = (): string => `w${made++}`;
const shell = (cwd: string, command: string): unknown => execSync(command, { cwd, stdio: "pipe" });

/** From the command until tests can run, with the package manager's caches warm. */
export function packages(tool: Tool): Scenario {
  return {
    sizes: ["tiny"],
    run: async (size, runs) => {
      if (process.platform === "win32" || (tool === "uv" && !has("uv"))) {
        console.error(`The packages of ${tool} are not measured: that needs ${tool}, cp and du.`);
        return [];
      }
      const project = await prepareProject(tool);
      return withClone(size, (ours) =>
        withClone(size, async (plain) => {
          const bench = { ...project, ours, plain };
          for (const main of [ours, plain]) {
            cpSync(project.folder, main, { recursive: true });
            commit(main, {}, "Add the project");
          }
          configure(ours, { setup: [project.install], verify: ["true"] });
          shell(plain, project.install);
          return rowsOf(tool, await measure(bench, tool === "npm", runs));
        }),
      );
    },
  };
}

async function measure(bench: Bench, atOnce: boolean, runs: number): Promise<Figures<string>> {
  const { ours, plain, install } = bench;
  const first = await time(() => createWorktree(ours, nextName()));
  const keeping = await time(() => wtask(ours, "spare", "prepare"));
  const often = await inTurns(runs, [
    async () => ({ install: await timeGit(bench, (path) => shell(path, install)) }),
    async () => ({ copy: await timeGit(bench, (path) => copyPackages(plain, path)) }),
    () => timeCreation(bench),
    async () => ({ noSetup: await whenReady(ours, () => createBare(ours)) }),
    async () => ({ integrate: await timeIntegration(ours, 1) }),
    async () => {
      configure(plain, { spare: "never", verify: ["true"] });
      return { bareIntegrate: await timeIntegration(plain, 1) };
    },
  ]);
  const seldom = await medians(Math.ceil(runs / 3), async () => {
    configure(plain, { spare: "never", setup: [install], verify: ["true"] });
    return {
      slowIntegrate: await timeIntegration(plain, 1),
      queue: await timeIntegration(ours, QUEUE),
      ...(atOnce && (await timeSeveral(bench))),
    };
  });
  wtask(ours, "spare", "prepare");
  return { first, keeping, ...often, ...seldom, ...diskUse(bench) };
}

/** Times the work once nothing is left to do in the background, and lets that end again. */
async function whenReady(main: string, work: () => unknown): Promise<number> {
  const rest = (): void => {
    wtask(main, "chores");
    if (JSON.parse(read(main, ".git/wtask/config.json")).spare !== "never")
      wtask(main, "spare", "prepare");
  };
  rest();
  await settle();
  return time(work).finally(rest);
}

async function timeGit({ plain }: Bench, provide: (path: string) => unknown): Promise<number> {
  await settle();
  return time(() => provide(addGitWorktree(plain, nextName())));
}

function packageFolders(main: string): string[] {
  return git(main, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    .split("\n")
    .filter((path) => /(node_modules|\.venv)\/$/.test(path))
    .map((path) => path.slice(0, -1));
}

function copyPackages(main: string, path: string): void {
  for (const folder of packageFolders(main))
    execFileSync("cp", ["-a", join(main, folder), join(path, folder)]);
}

async function timeCreation({ ours, check }: Bench): Promise<Figures<string>> {
  await settle();
  let path = "";
  const create = await time(() => (path = createWorktree(ours, nextName())));
  // The creation has started the refill, which `prepare` waits for.
  const refill = await time(() => wtask(ours, "spare", "prepare"));
  shell(path, check);
  return { create, refill };
}

function createBare(main: string): string {
  return JSON.parse(wtask(main, "create", nextName(), "--no-setup", "--json")).path;
}

function timeIntegration(main: string, count: number): Promise<number> {
  const paths = Array.from({ length: count }, () => createBare(main));
  for (const path of paths) commit(path, { [`${nextName()}.txt`]: "work\n" });
  return whenReady(main, () => wtask(main, "integrate", ...paths));
}

async function timeSeveral({ ours, plain, install, check }: Bench): Promise<Figures<string>> {
  const each = <T>(work: () => Promise<T>): Promise<T[]> =>
    Promise.all(Array.from({ length: AT_ONCE }, work));
  const run = promisify(exec);
  await settle();
  const severalInstalls = await time(() =>
    each(() => run(install, { cwd: addGitWorktree(plain, nextName()) })),
  );
  let outputs: { stdout: string }[] = [];
  const create = (): string => `"${process.execPath}" "${cliPath}" create ${nextName()} --json`;
  const several = await whenReady(ours, async () => {
    outputs = await each(() => run(create(), { cwd: ours }));
  });
  for (const { stdout } of outputs) shell(JSON.parse(stdout).path, check);
  return { several, severalInstalls };
}

/** `du` counts a file once, so what the first figure shares with a manager's store is not in the second. */
function diskUse({ ours, plain }: Bench): Figures<string> {
  const installed = packageFolders(plain).map((folder) => join(plain, folder));
  const hidden = `${ours}.worktrees/.wtask`;
  const sizes = execFileSync("du", ["-sk", ...installed, hidden], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => (parseInt(line) * 1024) / 1e6);
  return { keptMB: sizes.pop(), installedMB: sizes.reduce((sum, size) => sum + size) };
}

function rowsOf(tool: Tool, ms: Figures<string>): Row[] {
  const timesFaster = tool === "npm" || tool === "yarn" ? 30 : 8;
  const rows: Row[] = [
    {
      work: "`wtask create`",
      ours: ms.create,
      against: ["git + install", ms.install],
      target: { timesFaster, orAtMost: ms.noSetup + NEAR_MS },
    },
    {
      work: "`wtask create`",
      ours: ms.create,
      against: ["git + `cp -a`", ms.copy],
      target: { timesFaster: 2 },
    },
    { work: "`wtask create --no-setup`", ours: ms.noSetup },
    { work: "the first `wtask create`", ours: ms.first, against: ["git + install", ms.install] },
    {
      work: `${AT_ONCE} creations at once`,
      ours: ms.several,
      against: [`${AT_ONCE} of git + install`, ms.severalInstalls],
      target: { timesFaster: 5 },
    },
    {
      work: "`wtask integrate`",
      ours: ms.integrate,
      against: ["the same with a real install", ms.slowIntegrate],
      target: { timesFaster: 15, orAtMost: ms.bareIntegrate + NEAR_MS },
    },
    { work: "`wtask integrate` with no setup", ours: ms.bareIntegrate },
    { work: `\`wtask integrate\`, a queue of ${QUEUE}`, ours: ms.queue },
    { work: "background, after the first creation", ours: ms.keeping },
    {
      work: "background, after a later one",
      ours: ms.refill,
      against: ["the wait saved", ms.install - ms.create],
    },
    { work: "disk kept", ours: ms.keptMB, unit: "MB", against: ["one install", ms.installedMB] },
  ];
  return rows
    .filter(({ ours }) => ours !== undefined)
    .map((row) => ({ ...row, work: `${tool}: ${row.work}` }));
}
