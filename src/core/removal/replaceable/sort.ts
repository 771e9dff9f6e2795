import { readInstallTimes, type InstallTime } from "../../setup";
import {
  isRepository,
  parentOf,
  statOf,
  toRaw,
  toText,
  walkFolders,
  type RawPath,
} from "../../system";
import { isCacheFile, isKnownCache, isTaggedCache } from "./caches";
import { fateBySetup, toFound, type Fate, type Found } from "./found";
import { judgeNodePackages } from "./node-packages";
import { findNodeRecord } from "./node-record";
import { judgePythonPackages } from "./python-packages";

/** A worktree's files, in their place or in the trash. */
export interface Checkout {
  top: string;
  gitDir: string | null;
  /** Whether the user has declared this path disposable. */
  isDeclared(path: string): boolean;
}

/** What is at one path. Text paths are from the top, and a folder's ends in a slash. */
export interface Sorted {
  path: string;
  replaceable: Found[];
  /** What may be somebody's work. If that is many files, `path` stands for them. */
  unexplained: string[];
  unreadable: string[];
  /** Outer ones first. */
  folders: RawPath[];
}

const MAX_LISTED_FILES = 20;

/** A folder, and all below it that one kind of evidence covers. */
interface Zone {
  kind: "declared" | "cache" | "node" | "python" | "other";
  root: RawPath;
  files: Found[];
}

/**
 * Sorts the files at paths that only look replaceable, by their name. Evidence is the user's word,
 * a cache's mark, a package manager's record, or that setup wrote the file. Repositories are skipped.
 */
export async function sortReplaceable(
  checkout: Checkout,
  paths: readonly string[],
): Promise<Sorted[]> {
  const top = toRaw(checkout.top);
  const installs = readInstallTimes(checkout.gitDir);
  const zones = new Zones(top, checkout);
  const owners = new Map<Found, Sorted>();
  const fromTop = (path: RawPath): string => toText(path.slice(top.length + 1));
  const installsAt = (folder: RawPath): InstallTime[] =>
    installs.filter(
      ({ within }) => within?.some((it) => `${folder}/`.startsWith(`${top}/${toRaw(it)}/`)) ?? true,
    );
  const add = (sorted: Sorted, folder: RawPath, files: readonly RawPath[]): void => {
    const folderStat = statOf(folder);
    const here = installsAt(folder);
    for (const path of files) {
      const stat = statOf(path);
      if (!stat || !folderStat) continue;
      const found = toFound(path, stat, folderStat, here);
      owners.set(found, sorted);
      (isCacheFile(path) ? sorted.replaceable : zones.of(folder).files).push(found);
    }
  };

  const all = paths.map((path): Sorted => ({
    path,
    replaceable: [],
    unexplained: [],
    unreadable: [],
    folders: [],
  }));
  for (const sorted of all) {
    const root = `${top}/${toRaw(sorted.path.replace(/\/$/, ""))}`;
    if (!sorted.path.endsWith("/")) {
      if (!checkout.isDeclared(sorted.path)) add(sorted, parentOf(root), [root]);
    } else if (isReachedWithoutLink(top, root)) {
      for await (const listing of walkFolders(root, (it) => sorted.unreadable.push(fromTop(it)))) {
        const { folder, files } = listing;
        if (isRepository(listing)) {
          listing.subfolders = [];
          continue;
        }
        sorted.folders.push(folder);
        add(
          sorted,
          folder,
          files.map(({ name }) => `${folder}/${name}`),
        );
      }
    }
  }
  for (const zone of zones.all()) {
    for (const [file, fate] of await judge(zone, top, installsAt(zone.root))) {
      if (fate === "replaceable") owners.get(file)?.replaceable.push(file);
      if (fate === "unexplained") owners.get(file)?.unexplained.push(fromTop(file.path));
    }
  }
  for (const it of all) if (it.unexplained.length > MAX_LISTED_FILES) it.unexplained = [it.path];
  return all;
}

async function judge(
  { kind, root, files }: Zone,
  top: RawPath,
  installs: readonly InstallTime[],
): Promise<Map<Found, Fate>> {
  if (kind === "node") return judgeNodePackages(root, files, findNodeRecord(root, top), installs);
  if (kind === "python") return judgePythonPackages(root, files);
  const fateOf = (file: Found): Fate => {
    if (kind !== "other") return "replaceable";
    // People give this name to folders of their own, and may write there while setup runs.
    return file.madeBy && file.path.includes("/venv/", top.length) ? "along" : fateBySetup(file);
  };
  return new Map(files.map((file) => [file, fateOf(file)]));
}

/** No link may lead a deletion out of the checkout. */
function isReachedWithoutLink(top: RawPath, folder: RawPath): boolean {
  if (folder.length <= top.length) return true;
  return isReachedWithoutLink(top, parentOf(folder)) && (statOf(folder)?.isDirectory() ?? false);
}

class Zones {
  private readonly byFolder = new Map<RawPath, Zone>();

  constructor(
    private readonly top: RawPath,
    private readonly checkout: Checkout,
  ) {
    this.byFolder.set(top, { kind: "other", root: top, files: [] });
  }

  /** Git may list only the inside of an environment, so the folders above count too. */
  of(folder: RawPath): Zone {
    let zone = this.byFolder.get(folder);
    if (zone) return zone;
    const outer = this.of(parentOf(folder));
    const kind = this.kindStartingAt(folder, outer.kind);
    zone = kind ? { kind, root: folder, files: [] } : outer;
    this.byFolder.set(folder, zone);
    return zone;
  }

  all(): Set<Zone> {
    return new Set(this.byFolder.values());
  }

  private kindStartingAt(folder: RawPath, outer: Zone["kind"]): Zone["kind"] | null {
    if (outer === "declared") return null;
    if (this.checkout.isDeclared(`${toText(folder.slice(this.top.length + 1))}/`))
      return "declared";
    if (outer === "python") return null;
    if (outer === "node")
      return parentOf(folder).endsWith("/node_modules") && isKnownCache(folder) ? "cache" : null;
    // Uv and tox tag an environment as a cache, though people edit it.
    if (statOf(`${folder}/pyvenv.cfg`)) return "python";
    if (outer === "cache") return null;
    if (folder.endsWith("/node_modules")) return "node";
    return isKnownCache(folder) || isTaggedCache(folder) ? "cache" : null;
  }
}
