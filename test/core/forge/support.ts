import {
  describeWithHosts,
  letAMinutePass,
  startHost,
  type Kind,
  type StandInHost,
} from "../../support/forge/host";
import { openManager } from "../../support/manager";
import { commit, git } from "../../support/sandbox";

const started: StandInHost[] = [];

/** The suite, with gh and glab on this process's PATH only while each test runs. */
export function describeOn(kind: Kind, title: string, suite: () => void) {
  describeWithHosts(`${title}, on ${kind}`, () => {
    const before = { ...process.env };
    afterEach(() => {
      for (const host of started.splice(0)) {
        host.close();
        for (const name of Object.keys(host.env)) {
          if (name in before) process.env[name] = before[name];
          else delete process.env[name];
        }
      }
    });
    suite();
  });
}

export function describeOnBoth(title: string, suite: (kind: Kind) => void) {
  for (const kind of ["github", "gitlab"] as const) describeOn(kind, title, () => suite(kind));
}

/** A clone of a project on the stand-in, or of the user's `fork` of it. */
export async function makeHostedProject(kind: Kind, { files = {}, fork = "" } = {}) {
  const host = await startHost(kind, files);
  started.push(host);
  Object.assign(process.env, host.env);
  if (fork) host.fork(fork);
  const main = host.clone(fork || undefined);
  const { manager, warnings } = await openManager(main);
  /** A worktree with one commit. */
  const committed = async (name: string, request = {}) => {
    const worktree = await manager.worktrees.create({ name, ...request });
    commit(worktree.path, { [`${name}.txt`]: `${name}\n` }, `Add ${name}`);
    return worktree.path;
  };
  const pushed = async (name: string) => {
    const path = await committed(name);
    git(path, "push", "origin", "HEAD");
    return path;
  };
  /** The worktree's state after a new request. */
  const refreshed = async (name: string) => {
    letAMinutePass(main);
    await manager.forge.refresh();
    return manager.worktrees.status(name);
  };
  return { host, main, manager, forge: manager.forge, warnings, committed, pushed, refreshed };
}
