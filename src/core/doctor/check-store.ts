import { rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { deleteRef, FETCH_REFS, listRefs, listRegistrations } from "../git";
import type { Diagnosis } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";
import { exists, listIfPresent, readLock } from "../system";

/** A draft that is being written is renamed well within this time. */
const SETTLE_MS = 300;
/** A fetched ref is read and deleted by two git calls, which a busy machine can slow. */
const FETCH_SETTLE_MS = 1500;
/** Where version 0.2.0 fetched to. */
const FORMER_FETCH_REFS = "refs/wtask/fetch";
const DRAFT = /\.[0-9a-f]{12}\.tmp$/;

/** A dead holder's lock needs no word: the next write takes it over. */
export function checkRepositoryLock({ store }: Repository): Diagnosis[] {
  const claim = readLock(store.lockPath);
  if (!claim?.holder || claim.liveness !== "unknown") return [];
  const { pid, host } = claim.holder;
  const message = t(
    "Process {0} on {1} holds the repository's lock, and cannot be checked from here.",
    pid,
    host,
  );
  return [{ code: "lock_unchecked", message, hint: "If it has ended: wtask lease break" }];
}

export async function checkTemporaryFiles({ store, commonDir }: Repository): Promise<Diagnosis[]> {
  const inside = (folder: string): string[] => listIfPresent(folder).map((it) => join(folder, it));
  const ours = inside(store.folder);
  const gitDirs = listRegistrations(commonDir).map(({ gitDir }) => gitDir);
  const drafts = [...ours, ...[...ours, ...gitDirs].flatMap(inside)].filter((it) => DRAFT.test(it));
  if (drafts.length > 0) await sleep(SETTLE_MS);
  return drafts.filter(exists).map((path) => ({
    ...leftBehind(path),
    path,
    fix: () => store.locked(() => rm(path, { recursive: true, force: true })),
  }));
}

/** Such a ref holds nothing but a copy of what the remote had. */
export async function checkFetchRefs({ git }: Repository): Promise<Diagnosis[]> {
  const names = (await listRefs(git, `${FETCH_REFS}*`, FORMER_FETCH_REFS)).map(({ name }) => name);
  if (names.length === 0) return [];
  await sleep(FETCH_SETTLE_MS);
  return (await listRefs(git, ...names)).map(({ name, commit }) => ({
    ...leftBehind(name),
    fix: () => deleteRef(git, name, commit),
  }));
}

function leftBehind(name: string): Diagnosis {
  const message = t("An interrupted write left the temporary file {0}.", name);
  return { code: "temporary_file", message };
}
