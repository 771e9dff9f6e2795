import { rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import type { Repository } from "../../repository";
import { now, parseStored, SECONDS_PER_DAY } from "../../shared";
import { holderSchema, livenessOf, readTextIfPresent, writeAtomically } from "../../system";

const sealSchema = z.object({
  commit: z.string(),
  /** Everything besides the commit that decided the files' content. */
  conditions: z.string(),
  /** When the spare's index or one of its folders last changed. */
  changed_ms: z.number(),
  /** No file was left out for a filter. */
  whole: z.boolean(),
  files: z.number(),
  bytes: z.number(),
});

const spareSchema = z.object({
  /** Holds `files`, `index`, `folders` and `owner`. It is deleted whole, so no other name is accepted. */
  folder: z.string().check(z.regex(/[/\\]\.wtask[/\\]spare-[0-9a-f]{12}$/)),
  /** The process that is filling it or taking it. */
  holder: z.nullable(holderSchema),
  /** Set while it is ready to be taken. */
  seal: z.nullable(sealSchema),
  since: z.number(),
});

const stateSchema = z.object({
  /** A copy of the repository brings this file along, but the spares stay the original's. */
  common_dir: z.string(),
  /** When a checkout was last slow, or would have been without a spare. */
  needed_at: z.nullable(z.number()),
  failed_at: z.nullable(z.number()),
  spares: z.array(spareSchema),
});

export type Seal = z.infer<typeof sealSchema>;
export type Spare = z.infer<typeof spareSchema>;
export type SpareState = z.infer<typeof stateSchema>;

export const UNUSED_AFTER_SECONDS = 7 * SECONDS_PER_DAY;
export const RETRY_AFTER_SECONDS = 3600;

/** A process in a container or on another machine cannot be checked. No spare takes this long. */
const LONGEST_HOLD_SECONDS = 3600;

/** Nothing here is anyone's work, so a damaged file counts as an empty one. */
export function readSpareState(repo: Repository): SpareState {
  const state = parseStored(stateSchema, readTextIfPresent(stateFile(repo)));
  if (state?.common_dir === repo.commonDir) return state;
  return { common_dir: repo.commonDir, needed_at: null, failed_at: null, spares: [] };
}

export function changeSpareState<T>(
  repo: Repository,
  change: (state: SpareState) => T,
): Promise<T> {
  return repo.store.locked(() => {
    const state = readSpareState(repo);
    const result = change(state);
    writeAtomically(stateFile(repo), JSON.stringify(state), { flush: false });
    return result;
  });
}

/** With `auto`, a spare is kept from now on. */
export async function noteSpareNeeded(repo: Repository): Promise<void> {
  await changeSpareState(repo, (state) => (state.needed_at = now()));
}

export function isHeld({ holder, since }: Pick<Spare, "holder" | "since">): boolean {
  const liveness = holder ? livenessOf(holder) : "dead";
  return liveness === "live" || (liveness === "unknown" && now() - since < LONGEST_HOLD_SECONDS);
}

export function isAbandoned(spare: Spare): boolean {
  return !spare.seal && !isHeld(spare);
}

/** Leaves the folder for `deleteAbandoned`. */
export function abandon(state: SpareState, isChosen: (spare: Spare) => boolean): void {
  for (const spare of state.spares.filter(isChosen)) {
    spare.seal = null;
    spare.holder = null;
  }
}

export async function deleteAbandoned(repo: Repository): Promise<void> {
  for (const { folder } of readSpareState(repo).spares.filter(isAbandoned)) {
    await deleteSpare(repo, folder);
  }
}

export async function deleteSpare(repo: Repository, folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await changeSpareState(repo, (state) => {
    state.spares = state.spares.filter((spare) => spare.folder !== folder);
  });
}

function stateFile(repo: Repository): string {
  return join(repo.store.folder, "spare.json");
}
