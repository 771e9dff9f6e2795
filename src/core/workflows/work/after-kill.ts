import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { StatusEntry } from "../../git";
import { locateUsable, type UsableWorktree } from "../../model";
import { spawnCli, type Repository } from "../../repository";
import { endLeases } from "../../run";
import { parseStored } from "../../shared";
import { liveLeases, type Lease } from "../../store";
import {
  holderSchema,
  ifPresent,
  readTextIfPresent,
  samePath,
  thisProcess,
  writeAtomically,
  type Holder,
} from "../../system";

// A killed run cannot record what its agent left. So a file says until when an agent may have been
// at work, and whatever changed later is a person's.

const BEAT_MS = 500;
/** How far ahead each beat reaches, for an end that nobody sees, such as a power cut. */
const REACH_MS = 2000;

function untilFile(gitDir: string): string {
  return join(gitDir, "wtask-agent-until");
}

function setUntil(gitDir: string, time: number): void {
  try {
    writeAtomically(untilFile(gitDir), String(time), { flush: false });
  } catch {
    // An earlier time only takes less for the agent's.
  }
}

/** Says that an agent may be at work there, until the result is called. */
export function beat(gitDir: string): () => void {
  const once = (): void => setUntil(gitDir, Date.now() + REACH_MS);
  const timer = setInterval(once, BEAT_MS).unref();
  once();
  return () => clearInterval(timer);
}

/** Whether any of these files has changed since a killed run's agent was last at work. */
export function changedSinceKill(
  { path, gitDir }: UsableWorktree,
  files: readonly StatusEntry[],
): boolean {
  const until = Number(readTextIfPresent(untilFile(gitDir))) || 0;
  // A deletion shows in the nearest folder that is left.
  const changedAt = (file: string): number =>
    ifPresent(() => lstatSync(file).ctimeMs) ?? changedAt(dirname(file));
  return files.some((file) => changedAt(join(path, file.path)) > until);
}

/** Ends what a killed run had started there, and marks the moment. */
export async function endOrphans(
  repo: Repository,
  facts: UsableWorktree,
  killed: Holder,
): Promise<void> {
  const isOrphan = ({ holder, path }: Lease): boolean =>
    isDeepStrictEqual(holder, killed) && samePath(path, facts.path);
  if (!liveLeases(repo.store).some(isOrphan)) return;
  const stop = beat(facts.gitDir);
  await endLeases(repo, facts, isOrphan).finally(stop);
  setUntil(facts.gitDir, Date.now() + 1);
}

/** Runs `work` beside a process that ends its agents if this one is killed. */
export async function guarded<T>(repo: Repository, work: () => Promise<T>): Promise<T> {
  if (!repo.host.cliScript) return work();
  const guard = spawnCli(repo, ["guard-run"], ["pipe", "ignore", "ignore"]);
  // Without a guard, the next run ends them.
  for (const part of [guard, guard.stdin]) part?.on("error", () => undefined);
  guard.stdin?.write(JSON.stringify(thisProcess()));
  try {
    return await work();
  } finally {
    guard.kill();
  }
}

/** The guard's part, once the pipe from its run has closed. `heard` is what came through it. */
export async function guardRun(repo: Repository, heard: string): Promise<void> {
  const killed = parseStored(holderSchema, heard);
  if (!killed) return;
  const held = repo.store
    .ledger()
    .worktrees.filter(({ work }) => isDeepStrictEqual(work?.holder, killed));
  await Promise.allSettled(
    held.map(async ({ key }) => endOrphans(repo, await locateUsable(repo, key), killed)),
  );
}
