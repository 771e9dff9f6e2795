import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Repository } from "../repository";
import { parseStored } from "../shared";
import { readTextIfPresent, writeAtomically } from "../system";
import { configFileSchema, GUARDED_KEYS, type ConfigFile, type GuardedKey } from "./definition";
import { readLayers, type SourcedLayer } from "./layers";

// The repository's files follow the branch that is checked out, so for a guarded key they only
// propose. What is in force is the approved value, until a change or its removal is approved.

export type GuardedSettings = Pick<ConfigFile, GuardedKey>;

/** How the repository's files differ from what the user has approved. */
export interface PendingApproval {
  files: string[];
  /** New and changed values. */
  settings: GuardedSettings;
  /** Approved values that the files no longer have. */
  removed: GuardedSettings;
}

/** These add up across files, so no later file replaces them. */
const MERGED_KEYS: readonly GuardedKey[] = ["env", "agents", "disposable"];

export function pendingApproval(repo: Repository): PendingApproval | null {
  const [layers, approved] = [readLayers(repo), readApproved(repo)];
  const files = new Set<string>();
  const [settings, removed]: [Record<string, unknown>, Record<string, unknown>] = [{}, {}];
  for (const key of GUARDED_KEYS) {
    const decisive = layers.findLast(
      (it) => it.settings[key] !== undefined && (it.fromRepository || !MERGED_KEYS.includes(key)),
    );
    if (decisive === layers.at(-1)) continue;
    if (decisive?.fromRepository && !isHarmless(decisive, key, layers)) {
      if (holdsApproved(decisive, key, approved)) continue;
      settings[key] = decisive.settings[key];
      files.add(decisive.file);
    } else if (isSet(approved[key])) {
      if (decisive?.fromRepository || !layers.some((it) => holdsApproved(it, key, approved)))
        removed[key] = approved[key];
    }
  }
  return isEmpty({ ...settings, ...removed }) ? null : { files: [...files], settings, removed };
}

/** Approves exactly what was shown. If a file has changed since, it stays pending. */
export async function approve(repo: Repository, shown: PendingApproval): Promise<void> {
  const { settings, removed } = shown;
  await repo.store.locked(() => {
    const staying = pick(readApproved(repo), (key) => !(key in removed));
    writeAtomically(approvalsFile(repo), `${JSON.stringify({ ...staying, ...settings })}\n`);
  });
  repo.store.log("config.approved", { keys: Object.keys({ ...settings, ...removed }) });
}

/** Each layer's settings, with the approved values in place of those that wait. */
export function approvedLayers(repo: Repository, layers: readonly SourcedLayer[]): ConfigFile[] {
  const approved = readApproved(repo);
  const inForce = (layer: SourcedLayer, key: GuardedKey): boolean =>
    holdsApproved(layer, key, approved) ||
    (!isSet(approved[key]) && isHarmless(layer, key, layers));
  const kept = pick(
    approved,
    (key) =>
      isGuarded(key) &&
      isSet(approved[key]) &&
      !layers.some((it) => holdsApproved(it, key, approved)),
  );
  // What no file holds any longer ranks with the team's file: just below the private one.
  return layers
    .map((layer) =>
      pick(
        layer.settings,
        (key) => !layer.fromRepository || !isGuarded(key) || inForce(layer, key),
      ),
    )
    .toSpliced(-1, 0, kept);
}

export function readApproved(repo: Repository): GuardedSettings {
  // A damaged file approves nothing, and the user is asked again.
  return parseStored(configFileSchema, readTextIfPresent(approvalsFile(repo))) ?? {};
}

function holdsApproved(layer: SourcedLayer, key: GuardedKey, approved: GuardedSettings): boolean {
  return layer.fromRepository && isDeepStrictEqual(layer.settings[key], approved[key]);
}

/** An empty value runs nothing, but it can turn off what the user has set. */
function isHarmless(layer: SourcedLayer, key: GuardedKey, all: readonly SourcedLayer[]): boolean {
  const replaced = MERGED_KEYS.includes(key) ? [] : all.slice(0, all.indexOf(layer));
  return (
    isEmpty(layer.settings[key]) &&
    !replaced.some((it) => !it.fromRepository && isSet(it.settings[key]))
  );
}

export function isSet(value: unknown): boolean {
  return value !== undefined && !isEmpty(value);
}

function isGuarded(key: string): key is GuardedKey {
  return GUARDED_KEYS.some((it) => it === key);
}

function isEmpty(value: unknown): boolean {
  return typeof value === "object" && value !== null && Object.keys(value).length === 0;
}

function pick(settings: ConfigFile, wanted: (key: string) => boolean): ConfigFile {
  return Object.fromEntries(Object.entries<unknown>(settings).filter(([key]) => wanted(key)));
}

function approvalsFile(repo: Repository): string {
  return join(repo.store.folder, "approvals.json");
}
