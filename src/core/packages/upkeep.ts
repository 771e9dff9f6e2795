import { renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { requireRoom, RETRY_AFTER_SECONDS, UNUSED_AFTER_SECONDS } from "../checkout";
import { readConfig } from "../config";
import type { Chore, Repository } from "../repository";
import { hasErrorCode, now, t, type Controls } from "../shared";
import { deleteTree, describeStep, exists, listIfPresent } from "../system";
import { keyOf, type Job } from "./conditions";
import { isUntouched, rootsIn, spanFile } from "./copy";
import { installsIn } from "./joined-line";
import {
  discard,
  findShelf,
  forgottenShelves,
  hiddenFolder,
  isInWork,
  markUsed,
  modifiedAt,
  openDraft,
  readKept,
  surveyShelf,
  type Kept,
} from "./shelf";
import { obtainCopy } from "./take";

/** The result of one install that is kept. */
export interface KeptPackages {
  command: string;
  /** `ready`: a copy is waiting. `kept`: the next worktree has to wait for one. */
  state: "ready" | "kept";
  path: string;
  files: number;
  /** With the waiting copy, and without what is linked to the package manager's store. */
  bytes: number;
  used_at: number;
}

/** Enough for the default branch and two that have changed its lock file. */
const KEPT_PER_COMMAND = 3;

/** Has a copy waiting of what each install command gave last, and deletes what is not used. */
export const keepPackages: Chore = {
  name: "packages",
  isDue: (repo) => Object.values(assess(repo)).some((list) => list.length > 0),
  run: async (repo) => {
    for (const folder of assess(repo).surplus) await deleteFromShelf(repo, folder);
    for (const kept of assess(repo).lacking) {
      await fill(kept, readConfig(repo).spare === "auto").catch((error: unknown) => {
        writeFileSync(join(kept.folder, "failed"), "");
        throw error;
      });
    }
    for (const folder of assess(repo).surplus) await deleteFromShelf(repo, folder);
  },
};

export function listPackages(repo: Repository): KeptPackages[] {
  return surveyShelf(findShelf(repo)).kept.map((kept) => ({
    command: describeStep(kept.seal.line, kept.seal.top),
    state: isReady(kept) ? "ready" : "kept",
    path: kept.folder,
    files: kept.seal.files,
    bytes: kept.seal.bytes * (isReady(kept) ? 2 : 1),
    used_at: Math.floor(kept.usedAt),
  }));
}

/**
 * Returns once a copy is waiting for this install. `missing`: a real install must come first.
 * `impossible`: it would not be kept.
 */
export async function readyPackages(
  repo: Repository,
  job: Job,
  controls: Controls,
): Promise<"ready" | "missing" | "impossible"> {
  const [key, shelf] = [await keyOf(job), findShelf(repo)];
  if (!key) return "impossible";
  const kept = shelf && readKept(join(shelf, key));
  if (!kept) return "missing";
  if (now() >= (kept.seal.expiresAt ?? Infinity)) {
    await deleteFromShelf(repo, kept.folder);
    return "missing";
  }
  markUsed(kept.folder);
  const copy = join(kept.folder, "ready");
  if (!(await isUntouched(kept, rootsIn(kept, copy), spanFile(copy))))
    await deleteFromShelf(repo, copy);
  await fillAndWait(kept, controls);
  return isReady(kept) ? "ready" : "missing";
}

/** Returns once a copy is waiting of what each install command gave last. */
export async function readyLatestPackages(repo: Repository, controls: Controls): Promise<void> {
  const { kept } = surveyShelf(findShelf(repo));
  for (const it of kept) if (rankOf(it, kept) === 0) await fillAndWait(it, controls);
}

export async function dropPackages(repo: Repository, { signal }: Controls): Promise<void> {
  const { kept } = surveyShelf(findShelf(repo));
  for (const { folder } of kept) await deleteFromShelf(repo, folder);
  // A copy that is being made now fails, and its maker deletes it.
  while (kept.some((it) => isInWork(fillingOf(it)))) await sleep(50, undefined, { signal });
  for (const folder of assess(repo).surplus) await deleteFromShelf(repo, folder);
}

function assess(repo: Repository): { surplus: string[]; lacking: Kept[] } {
  const shelf = findShelf(repo);
  const { kept, waste } = surveyShelf(shelf);
  const { spare: mode, setup } = readConfig(repo);
  const [surplus, lacking]: [string[], Kept[]] = [[...waste, ...forgottenShelves(repo)], []];
  // On another root they might be on another disk.
  const isWanted = mode !== "never" && dirname(shelf ?? "") === hiddenFolder(repo);
  for (const it of kept) {
    const rank = rankOf(it, kept);
    const staysAlways =
      mode === "always" &&
      rank === 0 &&
      installsIn(setup).some(({ line }) => line === it.seal.line);
    const isUsed = staysAlways || now() - it.usedAt < UNUSED_AFTER_SECONDS;
    const mayRetry = now() - (modifiedAt(join(it.folder, "failed")) ?? 0) > RETRY_AFTER_SECONDS;
    if (!isWanted || !isUsed || rank >= KEPT_PER_COMMAND) surplus.push(it.folder);
    else {
      // One copy waits, and only of the latest.
      const copies = ["ready", "returned"].map((name) => join(it.folder, name)).filter(exists);
      surplus.push(...copies.slice(rank === 0 ? 1 : 0));
      if (rank === 0 && !isReady(it) && mayRetry && !isInWork(fillingOf(it))) lacking.push(it);
    }
  }
  if (shelf && !isWanted && listIfPresent(shelf).length === 1) surplus.push(shelf);
  return { surplus, lacking };
}

function rankOf(one: Kept, all: readonly Kept[]): number {
  return all.filter(({ seal }) => seal.line === one.seal.line).indexOf(one);
}

function isReady({ folder }: Kept): boolean {
  return exists(join(folder, "ready"));
}

function fillingOf({ folder }: Kept): string {
  return join(dirname(folder), `draft-${basename(folder)}`);
}

/** It leaves its name first, so that nobody takes what is half deleted. */
async function deleteFromShelf(repo: Repository, folder: string): Promise<void> {
  const shelf = findShelf(repo);
  const isNamed = shelf && folder.startsWith(`${shelf}/`) && !basename(folder).startsWith("gone-");
  await deleteTree(isNamed ? discard(shelf, folder) : folder);
}

async function fillAndWait(kept: Kept, { signal, onProgress }: Controls): Promise<void> {
  while (exists(kept.folder) && !isReady(kept)) {
    if (isInWork(fillingOf(kept))) await sleep(100, undefined, { signal });
    else {
      onProgress?.(t("Preparing packages for the next worktree…"));
      await deleteTree(discard(dirname(kept.folder), fillingOf(kept)));
      await fill(kept, false, signal);
    }
  }
}

/** Makes the waiting copy, unless another process is at it. */
async function fill(kept: Kept, keepsReserve: boolean, signal?: AbortSignal): Promise<void> {
  const shelf = dirname(kept.folder);
  requireRoom(shelf, kept.seal.bytes, keepsReserve);
  let draft: string | undefined;
  try {
    draft = openDraft(shelf, basename(kept.folder));
    const copy = join(draft, "copy");
    if (await obtainCopy(kept, copy, signal)) renameSync(copy, join(kept.folder, "ready"));
    else await deleteTree(discard(shelf, kept.folder));
  } catch (error) {
    const isGone = hasErrorCode(error, "ENOENT") && !exists(join(kept.folder, "list.json"));
    if (isGone) await deleteTree(discard(shelf, kept.folder));
    else if (!hasErrorCode(error, "EEXIST", "ENOTEMPTY")) throw error;
  } finally {
    if (draft) await deleteTree(draft);
  }
}
