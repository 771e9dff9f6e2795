import * as fs from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import {
  SUBMODULE_MODE,
  type Git,
  type ScratchStore,
  type TreeChange,
  type TreeEntry,
} from "../git";
import {
  exists,
  foldersOf,
  ifPresent,
  listIfPresent,
  removeEmptyFolders,
  slashed,
  uniqueKey,
} from "../system";

// All of these take changes without renames.

/** A checkout, and the store that has the objects of its changes. */
export interface Place {
  scratch: ScratchStore;
  top: string;
}

/** A temporary folder in the checkout, and the one in it where the new files wait. */
export interface Stage {
  folder: string;
  incoming: string;
}

/** What is on disk, untracked or ignored, where the changes would put a new file. */
export function filesInTheWay(top: string, changes: readonly TreeChange[]): string[] {
  const leaving = changes.filter(({ status }) => status === "deleted").map(({ path }) => path);
  // By identity, because on some disks two spellings name one file.
  const identities = new Set(leaving.map((path) => identityOf(join(top, path))));
  const obstacles = new Set<string>();
  for (const { status, path, after } of changes) {
    if (status !== "added") continue;
    const blocked = [...foldersOf(path), path].find((it) => !statOf(join(top, it))?.isDirectory());
    if (blocked && isMisread(blocked)) {
      const { dir, base } = posix.parse(blocked);
      if (listIfPresent(join(top, dir)).includes(base)) obstacles.add(blocked);
    }
    const found = blocked ?? (after.mode === SUBMODULE_MODE ? [] : filesBelow(top, path));
    for (const file of [found].flat()) {
      const identity = identityOf(join(top, file));
      if (identity && !identities.has(identity)) obstacles.add(file);
    }
  }
  return [...obstacles];
}

/** Whether `changeFiles` can make this change. */
export function isPlainFile({ path, before, after }: TreeChange): boolean {
  return !isMisread(path) && ![before.mode, after.mode].includes(SUBMODULE_MODE);
}

/** A name that is not UTF-8 cannot be opened by its text, but reads the same in its folder's listing. */
export function isMisread(path: string): boolean {
  return path.includes("\ufffd");
}

/** The paths whose file is not as that side of its change has it. Absent sides are not looked at. */
export async function filesDifferingFrom(
  side: "before" | "after",
  changes: readonly TreeChange[],
  { scratch, top }: Place,
): Promise<string[]> {
  const git = scratch.inCheckout(top);
  const settings = [...scratch.settings(), "-c", "core.ignoreStat=false"];
  await setIndexEntries(git, entriesOf(side, changes), settings);
  await git.run([...settings, "update-index", "-q", "--refresh"], { expect: [0, 1] });
  return git.fields([...settings, "diff-files", "-z", "--name-only", "--ignore-submodules"]);
}

/**
 * Makes the changes to the files alone, all or none. New content is on the disk before any old
 * file moves, and `prepare` may edit it or throw.
 */
export async function changeFiles(
  changes: readonly TreeChange[],
  place: Place,
  prepare?: (stage: Stage) => Promise<void>,
): Promise<void> {
  const { top } = place;
  const folder = join(top, `.wtask-${uniqueKey()}`);
  const [incoming, outgoing] = [join(folder, "new"), join(folder, "old")];
  const written = entriesOf("after", changes);
  const staying = new Set(written.flatMap(({ path }) => foldersOf(path)));
  const moves: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.renameSync(from, to);
    moves.push([from, to]);
  };
  const discardStage = (): void => fs.rmSync(folder, { recursive: true, force: true });

  try {
    fs.mkdirSync(folder, { mode: 0o700 });
    await writeOut(written, place, incoming);
    await prepare?.({ folder, incoming });
    for (const { status, path } of changes) {
      if (status !== "added" && exists(join(top, path)))
        move(join(top, path), join(outgoing, path));
      if (status === "deleted") removeEmptyFolders(top, path, staying);
    }
    for (const { path } of written) {
      // Git does not count folders that hold no file.
      if (statOf(join(top, path))?.isDirectory() && filesBelow(top, path).length === 0) {
        fs.rmSync(join(top, path), { recursive: true });
      }
      move(join(incoming, path), join(top, path));
    }
  } catch (error) {
    // If this fails too, the stage stays, with the old files in it.
    for (const [from, to] of moves.toReversed()) {
      move(to, from);
      removeEmptyFolders(top, relativePath(top, to));
    }
    discardStage();
    throw error;
  }
  discardStage();
}

/** Writes the files into a folder of the checkout, as git would write them to their own places. */
export async function writeOut(
  entries: readonly (TreeEntry & { path: string })[],
  { scratch, top }: Place,
  folder: string,
): Promise<void> {
  const git = scratch.inCheckout(top);
  await setIndexEntries(git, entries, scratch.settings());
  const prefix = `--prefix=${relativePath(top, folder)}/`;
  await git.run([...scratch.settings(), "checkout-index", "--all", prefix]);
}

/** An entry with the mode 000000 is taken out. */
export async function setIndexEntries(
  git: Git,
  entries: readonly (TreeEntry & { path: string })[],
  settings: string[] = [],
): Promise<void> {
  const input = entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join("");
  await git.run([...settings, "update-index", "--replace", "-z", "--index-info"], { input });
}

function entriesOf(
  side: "before" | "after",
  changes: readonly TreeChange[],
): (TreeEntry & { path: string })[] {
  return changes
    .filter(({ status }) => status !== (side === "before" ? "added" : "deleted"))
    .map((change) => ({ ...change[side], path: change.path }));
}

function filesBelow(top: string, folder: string): string[] {
  return fs.readdirSync(join(top, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? filesBelow(top, path) : path;
  });
}

function relativePath(top: string, path: string): string {
  return slashed(relative(top, path));
}

function statOf(path: string): fs.BigIntStats | null {
  return ifPresent(() => fs.lstatSync(path, { bigint: true }));
}

function identityOf(path: string): string | null {
  const stats = statOf(path);
  return stats && `${stats.ino} ${path.normalize().toLowerCase()}`;
}
