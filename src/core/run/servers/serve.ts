import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { warnIfWaiting } from "../../config";
import { get, locateUsable, requireLinked, serverFailureFile } from "../../model";
import type { UsableWorktree, Worktree } from "../../model";
import { spawnCli, type Repository } from "../../repository";
import { cancelled, failed, shellWord, t, type Controls, type WtaskError } from "../../shared";
import type { Lease } from "../../store";
import { readTextIfPresent } from "../../system";
import { lastLines } from "../logs";
import { endLeases, serverLeases } from "../stop";
import { waitForSetup } from "../waiting";
import { allowedServers, commandOfServer } from "./allowed";

export interface ServeOptions {
  /** Only the server of this name. */
  only?: string;
  timeoutSeconds?: number;
}

/** The process that runs one server for us. */
interface Keeper {
  child: ChildProcess;
  /** What it said, once it has ended. */
  said?: string;
  closed: Promise<unknown>;
}

const DEFAULT_TIMEOUT_SECONDS = 60;
const POLL_MS = 50;
const SHOWN_LINES = 20;
const SHOWN_LENGTH = 4000;

/**
 * Starts the servers that do not run yet, and returns when all answer. Otherwise it ends those that
 * it started, as a front end without its own API may well talk to another worktree's.
 */
export async function serve(
  repo: Repository,
  name: string,
  { only, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: ServeOptions = {},
  controls: Controls = {},
): Promise<Worktree> {
  const facts = requireLinked(await locateUsable(repo, name));
  const { path } = facts;
  const servers = allowedServers(repo, facts.record);
  if (only !== undefined) commandOfServer(servers, only);
  for (const key of ["serve", "env"] as const) warnIfWaiting(repo, key);
  await waitForSetup(repo, path, controls);

  const names = only === undefined ? [...servers.keys()] : [only];
  const running = serverLeases(repo, path).map(({ label }) => label);
  const keepers = new Map(
    names.filter((it) => !running.includes(it)).map((it) => [it, startKeeper(repo, path, it)]),
  );
  try {
    if (keepers.size > 0) controls.onProgress?.(t("Starting {0}", [...keepers.keys()].join(", ")));
    await waitForAnswers(repo, facts, { names, keepers, timeoutSeconds }, controls);
  } catch (error) {
    await Promise.all([...keepers.values()].map((keeper) => endKeeper(repo, facts, keeper)));
    throw error;
  } finally {
    for (const { child } of keepers.values()) {
      child.stderr?.destroy();
      child.unref();
    }
  }
  return get(repo, path);
}

function startKeeper(repo: Repository, path: string, name: string): Keeper {
  const child = spawnCli(repo, ["keep-server", "--", path, name], ["ignore", "ignore", "pipe"]);
  let said = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (said += text));
  const keeper: Keeper = {
    child,
    closed: once(child, "close").then(
      () => (keeper.said = said.replace(/^error: /m, "").trim()),
      (error: unknown) => (keeper.said = String(error)),
    ),
  };
  return keeper;
}

async function endKeeper(repo: Repository, facts: UsableWorktree, keeper: Keeper): Promise<void> {
  await endLeases(repo, facts, ({ holder }) => holder.pid === keeper.child.pid);
  // It may not have come as far as its lease.
  keeper.child.kill();
  await keeper.closed;
}

async function waitForAnswers(
  repo: Repository,
  facts: UsableWorktree,
  wanted: { names: string[]; keepers: Map<string, Keeper>; timeoutSeconds: number },
  { signal }: Controls,
): Promise<void> {
  const { names, keepers, timeoutSeconds } = wanted;
  for (const deadline = Date.now() + timeoutSeconds * 1000; ; await sleep(POLL_MS)) {
    if (signal?.aborted) throw cancelled();
    const leases = serverLeases(repo, facts.path);
    const leaseOf = (name: string): Lease | undefined => leases.find((it) => it.label === name);
    const silent = names.filter((name) => !leaseOf(name)?.url);
    if (silent[0] === undefined) return;
    for (const name of silent.filter((it) => !leaseOf(it))) {
      const keeper = keepers.get(name);
      if (!keeper || keeper.said !== undefined) throw hasEnded(facts, name, keeper);
    }
    if (Date.now() < deadline) continue;
    const message = t(
      'The server "{0}" did not answer on a local port within {1} seconds.',
      silent[0],
      timeoutSeconds,
    );
    throw serverFailed(facts, silent[0], message, null);
  }
}

function hasEnded(facts: UsableWorktree, name: string, keeper?: Keeper): WtaskError {
  // The log and the exit code would be those of an earlier start.
  if (keeper?.said && keeper.child.exitCode !== 0) return failed("server_failed", keeper.said);
  const code = readTextIfPresent(serverFailureFile(facts.gitDir, name));
  const message = code
    ? t('The server "{0}" ended with exit code {1}.', name, code)
    : t('The server "{0}" was stopped before it answered.', name);
  return serverFailed(facts, name, message, code ? Number(code) : null);
}

function serverFailed(
  { name, path, gitDir }: UsableWorktree,
  server: string,
  message: string,
  exit_code: number | null,
): WtaskError {
  const output = lastLines(gitDir, server, SHOWN_LINES).slice(-SHOWN_LENGTH);
  return failed("server_failed", `${message}\n${output}`.trim(), {
    hint: `wtask logs ${shellWord(name)}`,
    details: { server, path, exit_code, output },
  });
}
