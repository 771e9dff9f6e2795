import { readdirSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { openManager } from "../../support/manager";
import { commit, makeRepository, write } from "../../support/sandbox";

/** Twenty lines, with some of them replaced. */
export function lines(replaced: Record<number, string> = {}) {
  return Array.from({ length: 20 }, (_, index) => `${replaced[index] ?? `line ${index}`}\n`).join(
    "",
  );
}

/** A shell command that runs this script in Node, on any platform. It cannot hold double quotes. */
export function node(script: string) {
  return `"${process.execPath}" -e "const fs = require('fs'); ${script}"`;
}

export async function makeScenario(
  config: object = {},
  main = makeRepository({ "a.txt": lines() }),
) {
  const { manager, warnings } = await openManager(main);
  const configure = (settings: object) =>
    write(manager.location.commonDir, { "wtask/config.json": JSON.stringify(settings) });
  configure(config);

  /** A worktree with these files uncommitted. Returns its folder. */
  const edited = async (name: string, files: Record<string, string | Buffer> = {}) => {
    const { path } = await manager.worktrees.create({ name, newTask: { subject: `Do ${name}` } });
    write(path, files);
    return path;
  };
  /** A worktree with a commit for each set of files. Returns its folder. */
  const committed = async (name: string, ...commits: Record<string, string>[]) => {
    const path = await edited(name);
    commits.forEach((files, index) => commit(path, files, `${name} ${index + 1}`));
    return path;
  };
  const leftovers = () =>
    [join(dirname(main), "app.worktrees"), join(manager.location.commonDir, "wtask")]
      .flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : []))
      .filter((name) => /^(\.wtask-)?integrate-/.test(name));
  const { integration } = manager;
  return { main, manager, integration, warnings, configure, edited, committed, leftovers };
}
