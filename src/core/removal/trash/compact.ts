import { rmdirSync, unlinkSync, type Stats } from "node:fs";
import type { Repository } from "../../repository";
import { exists } from "../../shared/files";
import { t } from "../../shared/text";
import { now } from "../../shared/time";
import { eventOf } from "../../worktrees/records";
import { bytesOf, rawFields, toRaw, type RawPath } from "../disk/raw-path";
import { isBlob, isRepository, measureTree, statOf, walkFolders } from "../disk/tree";
import { findProcessesInside } from "../verdict/processes";
import { isTrashed, updateTrash, type TrashedRecord } from "./delete";
import { Entry, type Manifest } from "./entry";
import { recordShed, type ShedFile } from "./shed";

/** A file to delete, and how it was when that was decided. */
interface Doomed {
  path: RawPath;
  stat: Stats;
}

interface Survey {
  tracked: ShedFile[];
  doomed: Doomed[];
  /** The folders within disposable ones, outer ones first. */
  folders: RawPath[];
}

/** A restore waits for one batch at most. */
const BATCH = 2000;
const WAIT_FOR_PROCESS_SECONDS = 300;

/** Sheds what can be made again. Safe to kill, to repeat and to overtake with a restore. */
export async function compactEntry(repo: Repository, record: TrashedRecord): Promise<void> {
  const entry = Entry.at(repo, record.trash.path);
  if (await waitsForProcess(repo, record)) return;
  const manifest = entry.readManifest();
  const { tracked, doomed, folders } = await survey(repo, entry, manifest, record.removed_at ?? 0);

  const whileInTrash = (step: () => void): Promise<boolean> =>
    entry.locked(() => {
      const current = repo.store.ledger().worktrees.filter(isTrashed);
      const { state } = current.find((it) => it.trash.path === record.trash.path)?.trash ?? {};
      const inTrash = state === "whole" || state === "compacted";
      if (inTrash) step();
      return Promise.resolve(inTrash);
    });
  const steps = [
    () => recordShed(entry, { files: tracked, folders: manifest.disposable, kept: [] }),
  ];
  for (let start = 0; start < doomed.length; start += BATCH) {
    steps.push(() => doomed.slice(start, start + BATCH).forEach(deleteIfUnchanged));
  }
  steps.push(() => folders.toReversed().forEach((it) => attempt(() => rmdirSync(bytesOf(it)))));
  for (const step of exists(entry.files) ? steps : []) if (!(await whileInTrash(step))) return;

  const bytes = await measureTree(entry.folder);
  const done = { state: "compacted", bytes, problem: null, retry_at: null } as const;
  if (await updateTrash(repo, record, done)) {
    repo.store.log("trash.compacted", { ...eventOf(record), bytes });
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

/** Walks the real folders, so that no link leads a deletion out of the entry. */
async function survey(
  repo: Repository,
  entry: Entry,
  manifest: Manifest,
  removedAt: number,
): Promise<Survey> {
  const top = toRaw(entry.files);
  const blobs = await readBlobs(repo, entry, manifest);
  const disposable = new Set(manifest.disposable.map((it) => `${top}/${toRaw(it.slice(0, -1))}`));
  const ownCheckouts = new Set(manifest.links.map((it) => `${top}/${toRaw(it.checkout)}`));
  const keep = new Set(manifest.keep.map(toRaw));
  const found: Survey = { tracked: [], doomed: [], folders: [] };

  for await (const listing of walkFolders(top)) {
    const { folder, files } = listing;
    if (folder !== top && !ownCheckouts.has(folder) && isRepository(listing)) {
      listing.subfolders = [];
      continue;
    }
    if (disposable.has(folder)) {
      found.folders.push(folder);
      for (const name of listing.subfolders) disposable.add(`${folder}/${name}`);
    }
    for (const { name } of files) {
      const path = `${folder}/${name}`;
      const inside = path.slice(top.length + 1);
      const blob = blobs.get(inside);
      const stat = disposable.has(folder) || blob ? statOf(path) : null;
      if (!stat || keep.has(inside) || isWrittenSince(stat, manifest.judged_at, removedAt))
        continue;
      if (disposable.has(folder)) {
        found.doomed.push({ path, stat });
      } else if (blob && stat.isFile() && stat.nlink === 1) {
        if (!(await isBlob(path, stat.size, blob).catch(() => false))) continue;
        const { mode, mtimeMs } = stat;
        found.tracked.push({ path: inside, blob, mode: mode & 0o7777, mtime_ms: mtimeMs });
        found.doomed.push({ path, stat });
      }
    }
  }
  return found;
}

/** Read through the pin: without it, nothing would keep the blobs. */
async function readBlobs(
  repo: Repository,
  entry: Entry,
  { head, git_dir }: Manifest,
): Promise<Map<RawPath, string>> {
  if (!head || !git_dir) return new Map();
  const args = ["--no-replace-objects", "ls-tree", "-r", "-z", "--full-tree", entry.pin];
  const files = rawFields((await repo.git.run(args)).stdout).filter((it) => it.startsWith("100"));
  return new Map(
    files.map((line) => {
      const tab = line.indexOf("\t");
      return [line.slice(tab + 1), line.slice(line.lastIndexOf(" ", tab) + 1, tab)];
    }),
  );
}

function isWrittenSince(stat: Stats, judgedAtMs: number, removedAt: number): boolean {
  // The change time betrays a file that was moved in, but also changes with any other hard link.
  const movedIn = stat.nlink === 1 && stat.ctimeMs > removedAt * 1000 + 1;
  return movedIn || stat.mtimeMs > judgedAtMs + 1;
}

function deleteIfUnchanged({ path, stat }: Doomed): void {
  const current = statOf(path);
  const same = (["ino", "size", "mtimeMs", "mode"] as const).every(
    (field) => current?.[field] === stat[field],
  );
  if (same) attempt(() => unlinkSync(bytesOf(path)));
}

function attempt(deletion: () => void): void {
  try {
    deletion();
  } catch {
    // What is read-only or still holds a file just stays until the entry expires.
  }
}
