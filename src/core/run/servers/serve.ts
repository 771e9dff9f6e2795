import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { warnIfWaiting } from "../../config";
import {
  get,
  locateUsable,
  requireLinked,
  serverFailureFile,
  type UsableWorktree,
  type Worktree,
} from "../../model";
import { ownCommand, type Repository } from "../../repository";
import { cancelled, failed, shellWord, t, type Controls, type WtaskError } from "../../shared";
import type { Lease } from "../../store";
import { readTextIfPresent, sendSignal, startOrphanScript, type Orphan } from "../../system";
import { lastLines } from "../logs";
import { endLeases, serverLeases } from "../stop";
import { waitForSetup } from "../waiting";
import { allowedServers, commandOfServer } from "./allowed";
import { hasLostWorktree } from "./lost";

export interface ServeOptions {
  /** Only the server of this name. */
  only?: string;
  timeoutSeconds?: number;
}

/** The process that runs one server for us. */
interface Keeper extends Orphan {
  /** What it said, once it has ended. */
  said?: string;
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

  // Their keepers would notice only at their next look.
  await endLeases(repo, facts, (it) => it.kind === "server" && hasLostWorktree(repo, it));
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
    for (const keeper of keepers.values()) keeper.letGo();
  }
  return get(repo, path);
}

function startKeeper(repo: Repository, path: string, name: string): Keeper {
  const { args, env } = ownCommand(repo, ["keep-server", "--", path, name]);
  const keeper: Keeper = startOrphanScript(args, { WTASK_GIT: undefined, ...env });
  void keeper.ended.then((said) => (keeper.said = said));
  return keeper;
}

async function endKeeper(repo: Repository, facts: UsableWorktree, keeper: Keeper): Promise<void> {
  const pid = await keeper.pid;
  await endLeases(repo, facts, ({ holder }) => holder.pid === pid);
  // It may not have come as far as its lease.
  if (pid !== null && keeper.said === undefined) sendSignal([pid], "SIGTERM");
  await keeper.ended;
}

async function waitForAnswers(
  repo: Repository,
  facts: UsableWorktree,
  wanted: { names: string[]; keepers: Map<string, Keeper>; timeoutSeconds: number },
  { signal }: Controls,
): Promise<void> {
  const { names, keepers, timeoutSeconds } = wanted;
  const deadline = Date.now() + timeoutSeconds * 1000;
  for (;;) {
    await sleep(POLL_MS);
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
  const refusal = /^error: (.*)/m.exec(stripVTControlCharacters(keeper?.said ?? ""))?.[1];
  // The log and the exit code would be those of an earlier start.
  if (refusal) return failed("server_failed", refusal);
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
