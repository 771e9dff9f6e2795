import * as fs from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { isHeld } from "../checkout";
import { hideRoot, readConfig, worktreeRoot } from "../config";
import type { Repository } from "../repository";
import { now, parseStored } from "../shared";
import {
  ensureFolder,
  holderSchema,
  ifPresent,
  listIfPresent,
  readTextIfPresent,
  thisProcess,
  uniqueKey,
  writeAtomically,
} from "../system";
import { ownBuildSchema } from "./own-builds";

// The shelf is one folder beside the spare. All on it appears and goes by one rename, so it needs
// no lock, and nothing half made is ever found under a name that is used:
//   <key>/        what an install made: seal.json, list.json, files/, and the next copy, which
//                 is ready/, or returned/ if a temporary checkout has had it
//   draft-<id>/   work in progress, with its holder
//   gone-<id>/    what is left to delete

const scriptSchema = z.object({
  /** Paths here and in `env` are those of the checkout that it first ran in. */
  cwd: z.string(),
  command: z.string(),
  env: z.record(z.string(), z.string()),
  /** What the package manager put before the `PATH`. */
  path: z.array(z.string()),
  /** It ran before there were packages. */
  early: z.boolean(),
});

const sealSchema = z.object({
  version: z.literal(1),
  line: z.string(),
  /** The checkout that the install ran in. */
  top: z.string(),
  /** The package folders, from the top. In `files/` and `ready/` each goes by its position. */
  roots: z.array(z.string()),
  /** The text files that name `top`, and the Python records that hold their hashes. */
  naming: z.array(z.string()),
  records: z.array(z.string()),
  scripts: z.array(scriptSchema),
  /** Packages that are built from the checkout were left out. The command adds only those. */
  partial: z.boolean(),
  /** Those that were kept, and that the command must build again where their inputs differ. */
  builds: z._default(z.array(ownBuildSchema), []),
  /** It lacks an optional package that would not build. From this time on, that is tried again. */
  expiresAt: z.optional(z.number()),
  /** The project's own files that the install left executable. */
  programs: z.array(z.string()),
  /** A digest of each variable that a dependency's script mentions. */
  variables: z.record(z.string(), z.string()),
  /** The identity of each file elsewhere that a link leads to, or that a failed build may need. */
  outside: z.record(z.string(), z.nullable(z.string())),
  files: z.number(),
  /** Of one copy, without what is linked to the package manager's store. */
  bytes: z.number(),
});

/** The name is random, so that no clone can bring a shelf with scripts of its choice. */
const SHELF = /[/\\]\.wtask[/\\]packages-[0-9a-f]{12}$/;
const placeSchema = z.object({ common_dir: z.string(), folder: z.string().check(z.regex(SHELF)) });

export type Script = z.infer<typeof scriptSchema>;
export type Seal = z.infer<typeof sealSchema>;

export interface Kept {
  folder: string;
  seal: Seal;
  /** When it was last made or taken, in seconds. */
  usedAt: number;
}

/** A copy of the repository brings the note along, but the shelf stays the original's. */
export function findShelf(repo: Repository): string | null {
  const place = parseStored(placeSchema, readTextIfPresent(noteOf(repo)));
  return place?.common_dir === repo.commonDir ? place.folder : null;
}

export function hiddenFolder(repo: Repository): string {
  return join(worktreeRoot(repo, readConfig(repo)), ".wtask");
}

export async function makeShelf(repo: Repository): Promise<string> {
  const hidden = hiddenFolder(repo);
  const shelf = await repo.store.locked(() => {
    const present = findShelf(repo);
    if (present && (dirname(present) === hidden || fs.existsSync(present))) return present;
    const folder = join(hidden, `packages-${uniqueKey()}`);
    writeAtomically(noteOf(repo), JSON.stringify({ common_dir: repo.commonDir, folder }));
    return folder;
  });
  hideRoot(repo, dirname(hidden));
  fs.mkdirSync(dirname(hidden), { recursive: true });
  ensureFolder(hidden);
  ensureFolder(shelf);
  fs.writeFileSync(join(shelf, "owner"), repo.commonDir);
  return shelf;
}

/** Shelves that no repository can find any more, as after a move. */
export function forgottenShelves(repo: Repository): string[] {
  const hidden = hiddenFolder(repo);
  const shelves = listIfPresent(hidden)
    .map((name) => join(hidden, name))
    .filter((folder) => SHELF.test(folder));
  return shelves.filter((folder) => {
    const owner = folder === findShelf(repo) ? null : readTextIfPresent(join(folder, "owner"));
    return owner && (owner === repo.commonDir || !fs.existsSync(owner));
  });
}

export function readKept(folder: string): Kept | null {
  const seal = parseStored(sealSchema, readTextIfPresent(join(folder, "seal.json")));
  return seal && { folder, seal, usedAt: modifiedAt(join(folder, "used")) ?? 0 };
}

export function markUsed(folder: string): void {
  fs.writeFileSync(join(folder, "used"), "");
}

/** What is kept, the last used first, and what is only waiting to be deleted. */
export function surveyShelf(shelf: string | null): { kept: Kept[]; waste: string[] } {
  const [kept, waste]: [Kept[], string[]] = [[], []];
  for (const name of shelf ? listIfPresent(shelf) : []) {
    const folder = join(shelf ?? "", name);
    if (name === "owner" || (name.startsWith("draft-") && isInWork(folder))) continue;
    const found = /^[0-9a-f]+$/.test(name) && readKept(folder);
    if (found) kept.push(found);
    else waste.push(folder);
  }
  return { kept: kept.sort((a, b) => b.usedAt - a.usedAt), waste };
}

/** A folder to work in. Of two processes that ask for the same `id`, one gets an error. */
export function openDraft(shelf: string, id = uniqueKey()): string {
  const draft = join(shelf, `draft-${id}`);
  fs.mkdirSync(draft);
  try {
    fs.writeFileSync(join(draft, "holder"), JSON.stringify(thisProcess()));
  } catch (error) {
    fs.rmSync(draft, { recursive: true, force: true });
    throw error;
  }
  return draft;
}

/** A draft's holder is written a moment after its folder. */
const UNNAMED_SECONDS = 5;

export function isInWork(draft: string): boolean {
  const since = modifiedAt(draft);
  if (since === null) return false;
  const holder = parseStored(holderSchema, readTextIfPresent(join(draft, "holder")));
  return holder ? isHeld({ holder, since }) : now() - since < UNNAMED_SECONDS;
}

/** Takes a folder out of use at once. Returns where it waits to be deleted. */
export function discard(shelf: string, folder: string): string {
  const gone = join(shelf, `gone-${uniqueKey()}`);
  ifPresent(() => fs.renameSync(folder, gone));
  return gone;
}

export function modifiedAt(path: string): number | null {
  return ifPresent(() => fs.statSync(path).mtimeMs / 1000);
}

function noteOf(repo: Repository): string {
  return join(repo.store.folder, "packages.json");
}
