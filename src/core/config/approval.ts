import { join } from "node:path";
import type { Repository } from "../repository";
import { readTextIfPresent, writeAtomically } from "../shared/files";
import { parseStored } from "../shared/json";
import { configFileSchema, GUARDED_KEYS, type ConfigFile, type GuardedKey } from "./definition";
import { readLayers, type SourcedLayer } from "./layers";

export type GuardedSettings = Pick<ConfigFile, GuardedKey>;

/** What the repository's files ask for, and the user has not agreed to in this form. */
export interface PendingApproval {
  files: string[];
  settings: GuardedSettings;
}

/** These add up across files, so no later file replaces them. */
const MERGED_KEYS: readonly GuardedKey[] = ["env", "agents", "disposable"];
const COMMAND_KEYS: readonly GuardedKey[] = ["setup", "teardown", "verify"];

export function pendingApproval(repo: Repository): PendingApproval | null {
  const pending = findPending(readLayers(repo), readApproved(repo));
  if (pending.length === 0) return null;
  return {
    files: [...new Set(pending.map(({ layer }) => layer.file))],
    settings: Object.fromEntries(pending.map(({ key, layer }) => [key, layer.settings[key]])),
  };
}

/** Approves exactly what was shown. If a file has changed since, it stays pending. */
export async function approve(repo: Repository, { settings }: PendingApproval): Promise<void> {
  await repo.store.locked(() => {
    writeAtomically(
      approvalsFile(repo),
      `${JSON.stringify({ ...readApproved(repo), ...settings })}\n`,
    );
  });
  repo.store.log("config.approved", { keys: Object.keys(settings) });
}

/** Each layer's settings, without those that wait for approval. */
export function approvedLayers(repo: Repository, layers: readonly SourcedLayer[]): ConfigFile[] {
  const approved = readApproved(repo);
  const pending = new Set<string>(findPending(layers, approved).map(({ key }) => key));
  return layers.map(({ settings, fromRepository }) => {
    const entries = Object.entries<unknown>(settings).flatMap(([key, value]) => {
      if (!fromRepository || !pending.has(key)) return [[key, value] as const];
      // Falling back to the default could delete sooner than the age that the user agreed to.
      const age = key === "trashDays" || key === "sweepAfterDays" ? approved[key] : undefined;
      return age === undefined ? [] : [[key, age] as const];
    });
    return Object.fromEntries(entries);
  });
}

function findPending(
  layers: readonly SourcedLayer[],
  approved: GuardedSettings,
): { key: GuardedKey; layer: SourcedLayer }[] {
  const asked = GUARDED_KEYS.flatMap((key) => {
    const layer = layers.findLast(
      (it) => it.settings[key] !== undefined && (it.fromRepository || !MERGED_KEYS.includes(key)),
    );
    const value = JSON.stringify(layer?.settings[key]);
    if (!layer?.fromRepository || value === "[]" || value === "{}") return [];
    return [{ key, layer, changed: value !== JSON.stringify(approved[key]) }];
  });
  // Without its variables, a command that resets a worktree's database would reset the main one.
  const variablesChanged = asked.some(({ key, changed }) => key === "env" && changed);
  return asked.filter(
    ({ key, changed }) => changed || (variablesChanged && COMMAND_KEYS.includes(key)),
  );
}

function readApproved(repo: Repository): GuardedSettings {
  // A damaged file approves nothing, and the user is asked again.
  return parseStored(configFileSchema, readTextIfPresent(approvalsFile(repo))) ?? {};
}

function approvalsFile(repo: Repository): string {
  return join(repo.store.folder, "approvals.json");
}
