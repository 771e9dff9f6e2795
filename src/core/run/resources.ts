import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { repositoryName } from "../config";
import { listRegistrations, readGitLink } from "../git";
import { readKey } from "../model";
import type { Chore, Repository } from "../repository";
import { failed, parseStored, t, toWtaskError } from "../shared";
import { isKeptByAnother, markOf, mayBeAnothers, type WorktreeRecord } from "../store";
import {
  exists,
  listIfPresent,
  readTextIfPresent,
  uniqueKey,
  userFolder,
  withLock,
  writeAtomically,
} from "../system";
import { findFreeBlock } from "./ports";

export interface Resources {
  /** The first of ten. */
  port: number;
  /** Fit to name a database or a Compose project. */
  id: string;
  tmp: string;
}

export interface ResourceOwner {
  /** Twelve hex digits. */
  key: string;
  name: string;
  path: string;
}

/** For all of the user's repositories. A slot is named by its owner's key, if that was free. */
const registrySchema = z.record(
  z.string().check(z.regex(/^[0-9a-f]+$/)),
  z.object({
    port: z.int(),
    id: z.string(),
    path: z.string(),
    key: z.optional(z.string()),
    /** The git common dir. A copy of a repository has the same keys, but gets slots of its own. */
    repository: z.optional(z.string()),
    repository_mark: z.optional(z.string()),
  }),
);
type Registry = z.infer<typeof registrySchema>;
type Slot = Registry[string] & { name: string };

/** Given out on first use, and the same from then on, whatever the worktree is called or where it is. */
export async function resourcesOf(repo: Repository, owner: ResourceOwner): Promise<Resources> {
  const known = findSlot(repo, readRegistry(), owner.key);
  const { name, port, id } =
    known?.path === owner.path && known.repository === repo.commonDir
      ? known
      : await changeRegistry((all) => allocate(repo, all, owner));
  const tmp = temporaryFolderOf(name);
  mkdirSync(tmp, { recursive: true, mode: 0o700 });
  return { port, id, tmp };
}

export function holdsTemporaryFiles(repo: Repository, key: string): boolean {
  const slot = findSlot(repo, readRegistry(), key);
  return slot !== undefined && holdsFiles(slot);
}

/** Frees the ports and deletes the temporary folder. It never fails a removal. */
export function releaseResources(repo: Repository, { key }: { key: string }): Promise<void> {
  return release(repo, key, () => true);
}

/** The same, unless the temporary folder holds something: then both wait for a restore. */
export function releaseIdleResources(repo: Repository, { key }: { key: string }): Promise<void> {
  return release(repo, key, (slot) => !holdsFiles(slot));
}

/** Frees what a worktree had that plain git has removed, and marks a moved repository's slots. */
export const releaseForsakenResources: Chore = {
  name: "resources",
  isDue: (repo) => forsaken(repo).length > 0 || unmarked(repo, readRegistry()).length > 0,
  run: async (repo) => {
    await changeRegistry((all) => {
      for (const { name, ...slot } of unmarked(repo, all)) {
        all[name] = { ...slot, ...ownerFields(repo) };
      }
    });
    for (const owner of forsaken(repo)) await releaseResources(repo, owner);
  },
};

async function release(
  repo: Repository,
  key: string,
  mayGo: (slot: Slot) => boolean,
): Promise<void> {
  try {
    const slot = findSlot(repo, readRegistry(), key);
    if (!slot || !mayGo(slot) || isBorrowed(repo, slot)) return;
    await rm(temporaryFolderOf(slot.name), { recursive: true, force: true });
    await changeRegistry((all) => Reflect.deleteProperty(all, slot.name));
  } catch (error) {
    repo.warn(
      t("The ports or the temporary folder were not freed: {0}", toWtaskError(error).message),
    );
  }
}

function forsaken(repo: Repository): ResourceOwner[] {
  const gone = slotsOfRecords(repo, readRegistry()).filter(([record, slot]) => {
    const { path, operation, trash, status } = record;
    if (operation || trash || exists(path) || exists(slot.path)) return false;
    if (isBorrowed(repo, slot)) return false;
    // An unplugged disk takes the folder around it too, and `git worktree prune` then the record.
    return exists(dirname(path)) && (status === "removed" || !holdsFiles(slot));
  });
  if (gone.length === 0) return [];
  // Git still has its record of a folder that was only moved.
  const registered = listRegistrations(repo.commonDir).map(({ gitDir }) => readKey(gitDir));
  return gone.map(([record]) => record).filter(({ key }) => !registered.includes(key));
}

function unmarked(repo: Repository, all: Registry): Slot[] {
  return slotsOfRecords(repo, all)
    .map(([, slot]) => slot)
    .filter((slot) => slot.repository !== repo.commonDir && !isBorrowed(repo, slot));
}

function ownerFields({ commonDir }: Repository): Pick<Slot, "repository" | "repository_mark"> {
  return { repository: commonDir, repository_mark: markOf(commonDir) };
}

/** Its files may be those of an original that is away. They can be used, but not taken or deleted. */
function isBorrowed({ commonDir }: Repository, slot: Slot): boolean {
  const { repository } = slot;
  return !!repository && mayBeAnothers(commonDir, { ...slot, repository }) && holdsFiles(slot);
}

function slotsOfRecords(repo: Repository, all: Registry): [WorktreeRecord, Slot][] {
  const keys = new Set(Object.entries(all).map(([name, { key }]) => key ?? name));
  return repo.store.ledger().worktrees.flatMap((record) => {
    const slot = keys.has(record.key) && findSlot(repo, all, record.key);
    return slot ? [[record, slot]] : [];
  });
}

function findSlot({ commonDir }: Repository, all: Registry, key: string): Slot | undefined {
  const slots = Object.entries(all)
    .filter(([name, slot]) => (slot.key ?? name) === key)
    .map(([name, slot]) => ({ ...slot, name }));
  const isFree = ({ repository, path }: Slot): boolean => {
    const link = repository ? null : readGitLink(path);
    const former = repository ?? (link && dirname(dirname(link)));
    return !former || !isKeptByAnother(commonDir, former, (record) => record.key === key);
  };
  return slots.find(({ repository }) => repository === commonDir) ?? slots.find(isFree);
}

function holdsFiles({ name }: Slot): boolean {
  return listIfPresent(temporaryFolderOf(name)).length > 0;
}

async function allocate(
  repo: Repository,
  all: Registry,
  { key, name, path }: ResourceOwner,
): Promise<Slot> {
  const give = (slot: string, { port, id }: Pick<Slot, "port" | "id">): Slot => {
    all[slot] = { port, id, path, key, ...ownerFields(repo) };
    return { ...all[slot], name: slot };
  };
  const known = findSlot(repo, all, key);
  if (known) return isBorrowed(repo, known) ? known : give(known.name, known);
  const slot = key in all ? uniqueKey() : key;
  const findPort = (): Promise<number | null> =>
    findFreeBlock(parseInt(slot, 16), new Set(Object.values(all).map(({ port }) => port)));
  let port = await findPort();
  if (port === null) {
    // Only now, since a folder that is gone may just be on an unplugged disk.
    for (const [other, entry] of Object.entries(all)) {
      if (!exists(entry.path)) Reflect.deleteProperty(all, other);
    }
    port = await findPort();
  }
  if (port === null) throw failed("no_free_ports", t("There are no ten free ports left."));
  const words = `${repositoryName(repo).slice(0, 16)}_${name}`
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_");
  const stem = words
    .replace(/^[^a-z]+/, "")
    .slice(0, 40)
    .replace(/_$/, "");
  return give(slot, { port, id: `${stem || "wt"}_${slot.slice(0, 6)}` });
}

function changeRegistry<T>(change: (all: Registry) => T | Promise<T>): Promise<T> {
  mkdirSync(userFolder("state"), { recursive: true, mode: 0o700 });
  return withLock(`${registryFile()}.lock`, async () => {
    const all = readRegistry();
    const result = await change(all);
    writeAtomically(registryFile(), `${JSON.stringify(all)}\n`);
    return result;
  });
}

function readRegistry(): Registry {
  const registry = parseStored(registrySchema, readTextIfPresent(registryFile()) ?? "{}");
  if (registry) return registry;
  throw failed(
    "ports_unreadable",
    t("{0} is damaged. Delete it, and ports are given out anew.", registryFile()),
  );
}

function registryFile(): string {
  return join(userFolder("state"), "ports.json");
}

function temporaryFolderOf(slot: string): string {
  return join(userFolder("state"), "tmp", slot);
}
