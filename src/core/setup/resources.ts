import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import type { Chore } from "../chores";
import { listRegistrations } from "../git/worktree-links";
import type { Repository } from "../repository";
import { failed, toWtaskError } from "../shared/errors";
import { exists, readTextIfPresent, writeAtomically } from "../shared/files";
import { parseStored } from "../shared/json";
import { userFolder } from "../shared/paths";
import { t } from "../shared/text";
import { withLock } from "../store/lock";
import { repositoryName } from "../worktrees/place";
import { readKey } from "../worktrees/survey";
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

/** By owner's key, for all of the user's repositories. */
const registrySchema = z.record(
  z.string().check(z.regex(/^[0-9a-f]+$/)),
  z.object({ port: z.int(), id: z.string(), path: z.string() }),
);
type Registry = z.infer<typeof registrySchema>;

/** Given out on first use, and the same from then on, whatever the worktree is called or where it is. */
export async function resourcesOf(repo: Repository, owner: ResourceOwner): Promise<Resources> {
  const known = readRegistry()[owner.key];
  const { port, id } =
    known?.path === owner.path ? known : await changeRegistry((all) => allocate(repo, all, owner));
  const tmp = temporaryFolderOf(owner.key);
  mkdirSync(tmp, { recursive: true, mode: 0o700 });
  return { port, id, tmp };
}

/** Frees the ports and deletes the temporary folder. It never fails a removal. */
export async function releaseResources(repo: Repository, { key }: { key: string }): Promise<void> {
  try {
    if (!readRegistry()[key]) return;
    await changeRegistry((all) => Reflect.deleteProperty(all, key));
    await rm(temporaryFolderOf(key), { recursive: true, force: true });
  } catch (error) {
    repo.warn(
      t("The ports or the temporary folder were not freed: {0}", toWtaskError(error).message),
    );
  }
}

/** Frees what a worktree had that plain git has removed. */
export const releaseForsakenResources: Chore = {
  name: "resources",
  isDue: (repo) => forsaken(repo).length > 0,
  run: async (repo) => {
    for (const owner of forsaken(repo)) await releaseResources(repo, owner);
  },
};

function forsaken(repo: Repository): ResourceOwner[] {
  const registry = readRegistry();
  // A copy of the repository has the same keys, so the folder that they were given to counts too.
  const gone = repo.store.ledger().worktrees.filter(({ key, path, operation }) => {
    const given = registry[key];
    if (!given || operation || exists(path) || exists(given.path)) return false;
    // An unplugged disk takes the folder around it too, and `git worktree prune` then the record.
    return exists(dirname(path));
  });
  if (gone.length === 0) return [];
  // Git still has its record of a folder that was only moved.
  const registered = listRegistrations(repo.commonDir).map(({ gitDir }) => readKey(gitDir));
  return gone.filter(({ key }) => !registered.includes(key));
}

async function allocate(
  repo: Repository,
  all: Registry,
  { key, name, path }: ResourceOwner,
): Promise<Registry[string]> {
  const known = all[key];
  if (known) return Object.assign(known, { path });
  const findPort = (): Promise<number | null> =>
    findFreeBlock(parseInt(key, 16), new Set(Object.values(all).map(({ port }) => port)));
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
  return (all[key] = { port, id: `${stem || "wt"}_${key.slice(0, 6)}`, path });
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

function temporaryFolderOf(key: string): string {
  return join(userFolder("state"), "tmp", key);
}
