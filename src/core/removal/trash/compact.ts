import { rmdirSync, unlinkSync, type Stats } from "node:fs";
import { eventOf } from "../../model";
import type { Repository } from "../../repository";
import { recordInstallEnds } from "../../setup";
import { hasErrorCode, now, t } from "../../shared";
import {
  bytesOf,
  exists,
  isDenied,
  measureTree,
  statOf,
  toRaw,
  toText,
  type RawPath,
} from "../../system";
import { installEndsIn } from "../replaceable/node-record";
import { findProcessesInside } from "../verdict/processes";
import { isTrashed, updateTrash, type TrashedRecord } from "./delete";
import { Entry } from "./entry";
import { recordShed } from "./shed";
import { findCommitted, findPackages, type Doomed } from "./sheddable";

/** A restore waits for one batch at most. */
const BATCH = 2000;
const WAIT_FOR_PROCESS_SECONDS = 300;

/** Sheds what can be made again. Safe to kill, to repeat and to overtake with a restore. */
export async function compactEntry(repo: Repository, record: TrashedRecord): Promise<void> {
  const entry = Entry.at(repo, record.trash.path);
  if (await waitsForProcess(repo, record)) return;
  const manifest = entry.readManifest();
  const top = toRaw(entry.files);
  const keep = new Set(manifest.keep.map((it) => `${top}/${toRaw(it)}`));
  const mayGo = ({ path, stat }: Doomed): boolean =>
    !keep.has(path) && !isWrittenSince(stat, manifest.judged_at, record.removed_at ?? 0);
  const committed = await findCommitted(repo, entry, manifest, mayGo);
  const packages = await findPackages(repo, entry, manifest, mayGo);
  const doomed = [...packages.doomed, ...committed.doomed];
  const denied = packages.unreadable;
  const attempt = (path: RawPath, deletion: (path: Buffer) => void): void => {
    try {
      deletion(bytesOf(path));
    } catch (error) {
      if (isDenied(error)) denied.push(toText(path.slice(top.length + 1)));
      // A folder that still holds a file stays.
      else if (!hasErrorCode(error, "ENOENT", "ENOTEMPTY", "EEXIST")) throw error;
    }
  };
  const deleteFile = (file: Doomed): void => {
    if (isUnchanged(file)) attempt(file.path, unlinkSync);
  };

  const whileInTrash = (step: () => void): Promise<boolean> =>
    entry.locked(() => {
      const current = repo.store.ledger().worktrees.filter(isTrashed);
      const { state } = current.find((it) => it.trash.path === record.trash.path)?.trash ?? {};
      const inTrash = state === "whole" || state === "compacted";
      if (inTrash) step();
      return Promise.resolve(inTrash);
    });
  const steps = [() => recordShed(entry, { files: committed.files, ...packages.listed })];
  // A later install must not pass for the one that brought a package which stays.
  steps.push(() => recordInstallEnds(entry.gitDir, packages.doomed.flatMap(installEndsIn)));
  for (let start = 0; start < doomed.length; start += BATCH) {
    steps.push(() => doomed.slice(start, start + BATCH).forEach(deleteFile));
  }
  steps.push(() => packages.folders.toReversed().forEach((it) => attempt(it, rmdirSync)));
  for (const step of exists(entry.files) ? steps : []) if (!(await whileInTrash(step))) return;

  const bytes = await measureTree(entry.folder);
  const [stuck] = denied;
  const problem = stuck
    ? t("Some space was not freed: you have no permission to delete {0}.", stuck)
    : null;
  const done = { state: "compacted", bytes, problem, retry_at: null } as const;
  if (await updateTrash(repo, record, done)) {
    repo.store.log("trash.compacted", { ...eventOf(record), bytes });
    if (problem) repo.warn(`${record.name}: ${problem}`);
  }
}

/** A shell that was inside when the folder moved is now inside the entry, and may still write. */
export async function waitsForProcess(repo: Repository, record: TrashedRecord): Promise<boolean> {
  const [inside] = await findProcessesInside(Entry.at(repo, record.trash.path).folder);
  if (!inside) return false;
  const problem = t("Still running inside: {0}.", `${inside.name} (${inside.pid})`);
  await updateTrash(repo, record, { problem, retry_at: now() + WAIT_FOR_PROCESS_SECONDS });
  return true;
}

function isWrittenSince(stat: Stats, judgedAtMs: number, removedAt: number): boolean {
  // The change time betrays a file that was moved in, but also changes with any other hard link.
  const movedIn = stat.nlink === 1 && stat.ctimeMs > removedAt * 1000 + 1;
  return movedIn || stat.mtimeMs > judgedAtMs + 1;
}

function isUnchanged({ path, stat }: Doomed): boolean {
  const current = statOf(path);
  const fields = ["ino", "size", "mtimeMs", "mode"] as const;
  return fields.every((field) => current?.[field] === stat[field]);
}
