import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { locateUsable, serverFailureFile } from "../../model";
import type { Repository } from "../../repository";
import { hasErrorCode, refused, t, toWtaskError, type Controls } from "../../shared";
import { liveLeases, type HeldLease } from "../../store";
import { deleteFile, endTree, type ProcessTree } from "../../system";
import { occupy, runHeld, type Occupancy } from "../command";
import { openLog } from "../logs";
import { isFree } from "../ports";
import { serverLeases } from "../stop";
import { AddressFinder } from "./address";
import { allowedServers, commandOfServer } from "./allowed";
import { hasLostWorktree } from "./lost";

const DEFAULT_VARIABLES = {
  // Python holds its output back when that is no terminal.
  PYTHONUNBUFFERED: "1",
  // A browser that the server opened would be ended with it.
  BROWSER: "none",
};
const STARTING_POLL_MS = 100;
const RUNNING_POLL_MS = 1000;
/** Once it runs, its ports are read this often, and also after it has printed something. */
const QUIET_LOOK_MS = 15_000;
/** Until then, a listener on its port that is not its own is not taken for a proxy. */
const PROXY_AFTER_MS = 2000;

/** Runs one server until it ends, and keeps its log and its address. It needs a process of its own. */
export async function keepServer(
  repo: Repository,
  worktree: string,
  name: string,
  controls: Controls,
): Promise<void> {
  const { path, gitDir, record } = await locateUsable(repo, worktree);
  const servers = allowedServers(repo, record);
  const command = commandOfServer(servers, name);
  const label = (): string => {
    if (!serverLeases(repo, path).some((it) => it.label === name)) return name;
    throw refused("server_running", t('The server "{0}" is running already.', name));
  };
  const occupancy = await occupy(repo, path, { kind: "server", label }, controls);
  try {
    deleteFile(serverFailureFile(gitDir, name));
    const port = String(Number(occupancy.env.WTASK_PORT) + [...servers.keys()].indexOf(name));
    const env = { PORT: port, ...DEFAULT_VARIABLES, ...occupancy.env, WTASK_SERVER_PORT: port };
    const log = openLog(gitDir, name);
    const exitCode = await run(repo, { ...occupancy, env }, command, log, controls);
    if (exitCode !== null) writeFileSync(serverFailureFile(gitDir, name), String(exitCode));
  } finally {
    occupancy.held.release();
  }
}

/** The exit code, or null if it was ended on purpose. */
async function run(
  repo: Repository,
  occupancy: Occupancy,
  shell: string,
  log: (text: string) => void,
  controls: Controls,
): Promise<number | null> {
  const { held, env } = occupancy;
  const port = Number(env.PORT);
  const isOwnPort = env.PORT === env.WTASK_SERVER_PORT && (await isFree(port));
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, ...(controls.signal ? [controls.signal] : [])]);
  const watch: Watch = { finder: new AddressFinder(port), port, isOwnPort, ended, heard: false };
  let tree: ProcessTree | undefined;
  let watching: Promise<void> | undefined;
  const onSpawn = (started: ProcessTree): void => {
    tree = started;
    watching = watchServer(repo, held, started, watch);
  };
  const onOutput = (text: string): void => {
    log(text);
    watch.finder.hear(text);
    watch.heard = true;
  };
  try {
    const request = { command: { shell } };
    const { exitCode } = await runHeld(repo, occupancy, request, {
      signal,
      onSpawn,
      onOutput,
      endlessInput: true,
    });
    return held.wasStopped() ? null : exitCode;
  } catch (error) {
    if (hasErrorCode(error, "cancelled")) return null;
    log(`${toWtaskError(error).message}\n`);
    return 1;
  } finally {
    ended.abort();
    await watching;
    // Whoever stops it is asking its processes already, and a second signal means "at once" to many.
    if (tree) await endTree(tree, { asked: held.wasStopped() });
  }
}

interface Watch {
  finder: AddressFinder;
  port: number;
  /** The port is this server's alone, and was free at its start. */
  isOwnPort: boolean;
  ended: AbortController;
  /** It has printed something since the last look. */
  heard: boolean;
}

/** Keeps the address on the lease, and ends a server whose folder plain git has taken away. */
async function watchServer(
  repo: Repository,
  held: HeldLease,
  tree: ProcessTree,
  watch: Watch,
): Promise<void> {
  const { lease } = held;
  const { signal } = watch.ended;
  const started = Date.now();
  const isOthers = (): boolean =>
    liveLeases(repo.store).some(
      ({ id, url }) => id !== lease.id && url?.endsWith(`:${watch.port}`),
    );
  for (let looked = 0; !signal.aborted;) {
    const age = Date.now() - started;
    try {
      if (hasLostWorktree(repo, lease)) watch.ended.abort();
      else if (!lease.url || watch.heard || Date.now() - looked > QUIET_LOOK_MS) {
        [watch.heard, looked] = [false, Date.now()];
        const byProxy = watch.isOwnPort && age > PROXY_AFTER_MS && !isOthers();
        const url = (await watch.finder.find(tree, byProxy)) ?? undefined;
        if (url !== lease.url) held.setUrl(url);
      }
    } catch {
      // The server goes on, and the next look may succeed.
    }
    const pause = lease.url || age > QUIET_LOOK_MS ? RUNNING_POLL_MS : STARTING_POLL_MS;
    await sleep(pause, undefined, { signal }).catch(() => undefined);
  }
}
