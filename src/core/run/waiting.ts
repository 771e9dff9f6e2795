import { setTimeout as sleep } from "node:timers/promises";
import { findLive, surveyFor } from "../model";
import type { Repository } from "../repository";
import { cancelled, t, type Controls } from "../shared";
import { liveLeases, type Lease } from "../store";

export const POLL_MS = 100;

/** Returns once no setup is running in the worktree, in any process. */
export async function waitForSetup(
  repo: Repository,
  name: string,
  controls: Controls = {},
): Promise<void> {
  if (!liveLeases(repo.store).some(({ kind }) => kind === "setup")) return;
  const { path } = findLive(repo, await surveyFor(repo, name), name);
  if (setupLease(repo, path)) controls.onProgress?.(t("Waiting for setup to finish…"));
  while (setupLease(repo, path)) {
    if (controls.signal?.aborted) throw cancelled();
    await sleep(POLL_MS);
  }
}

export function setupLease(repo: Repository, path: string): Lease | undefined {
  return liveLeases(repo.store).find((lease) => lease.kind === "setup" && lease.path === path);
}
