import assert from "node:assert/strict";
import { listWithFolders } from "../../../src/core/system/process-table";
import { eventually, makeRepository, write } from "../../support/sandbox";
import { startModel, type Script } from "./model";
import { openTerminal } from "./terminal";
import { run, userEnvironment } from "./user";

const cleanUps: (() => unknown)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** The names of the programs that run in the folder. */
export async function processesIn(folder: string) {
  return (await listWithFolders()).filter(({ cwd }) => cwd === folder).map(({ name }) => name);
}

/** A repository and its user, whose agents' model follows the script. All ends with the test. */
export async function projectWith(script: Script, main = makeRepository()) {
  const model = await startModel(script);
  cleanUps.push(model.stop);
  const env = userEnvironment(main, model.url);
  const succeed = async (...command: string[]) => {
    const { code, stdout, stderr } = await run(env, main, ...command);
    assert.equal(code, 0, `${command.join(" ")}\n${stdout}${stderr}`);
    return stdout;
  };
  const wtask = async (...args: string[]) => JSON.parse(await succeed("wtask", "--json", ...args));
  return {
    main,
    model,
    env,
    succeed,
    run: (...command: string[]) => run(env, main, ...command),
    wtask,
    /** A task with a worktree of the same name. */
    async addTask(name: string) {
      const { id } = await wtask("task", "add", name);
      return { id, path: (await wtask("create", name, `--task=${id}`)).path };
    },
    /** Waits until the worktree's agent is shown in this state. */
    async isIn(name: string, state: string) {
      let shown: string;
      await eventually(
        async () => (shown = (await wtask("status", name)).agent?.state) === state,
      ).catch(() => assert.fail(`The agent is shown as ${shown}, not as ${state}.`));
    },
    /** The user's own settings for Claude Code. */
    setClaude: (settings: object) =>
      write(env.HOME, { ".claude/settings.json": JSON.stringify(settings) }),
    terminal(...command: string[]) {
      const terminal = openTerminal(env, main, ...command);
      cleanUps.push(terminal.close);
      return terminal;
    },
  };
}
