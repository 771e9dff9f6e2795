import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { offline, runTool, tarball } from "../../support/packages";
import {
  commit,
  makeRepository,
  read,
  temporaryFolder,
  withEnvironment,
  write,
} from "../../support/sandbox";
import { makeScenario, node } from "../integration/scenario";

const locks = new Map<string, Record<string, string>>();

/** The manifest and lock file of a project with these dependencies. */
export function dependingOn(...names: string[]) {
  if (!locks.has(names.join())) {
    const folder = temporaryFolder();
    const dependencies = Object.fromEntries(names.map((it) => [it, `file:vendor/${it}.tgz`]));
    write(folder, { ...vendored(), "package.json": JSON.stringify({ name: "app", dependencies }) });
    runTool(folder, "npm", "install", "--package-lock-only");
    const files = ["package.json", "package-lock.json"].map((it) => [it, read(folder, it)]);
    locks.set(names.join(), Object.fromEntries(files));
  }
  return locks.get(names.join());
}

function vendored() {
  return Object.fromEntries(
    ["one", "two"].map((it) => [`vendor/${it}.tgz`, readFileSync(tarball(it))]),
  );
}

export const CREATE_DATABASE = node("fs.appendFileSync('db.log', 'x')");

/** A worktree `fix` that is set up with the package `one`, whose target has since added `two`. */
export async function makeBehind(setup = ["npm ci", CREATE_DATABASE], spare = "never") {
  const main = makeRepository({ ".gitignore": "node_modules/\ndb.log\n" });
  commit(main, { ...vendored(), ...dependingOn("one") });
  const scenario = await makeScenario({ setup, spare }, main);
  const { manager } = scenario;
  const { path } = await manager.workflows.createReady({ name: "fix" });
  commit(main, dependingOn("one", "two"));
  return {
    ...scenario,
    path,
    has: (name: string) => existsSync(join(path, "node_modules", name, "index.js")),
    state: async () => (await manager.worktrees.get("fix")).packages,
  };
}

export function itOffline(title: string, test: () => Promise<void>) {
  it(title, () => withEnvironment(offline(), test));
}
