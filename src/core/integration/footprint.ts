import type { TreeChange } from "../git";
import { foldersOf } from "../system";

/** The paths that some work touches: enough to rule out a conflict without merging. */
export interface Footprint {
  files: Set<string>;
  /** Folders that gained a file. */
  grown: Set<string>;
  /** Folders that lost a file, and so may have been renamed. */
  shrunk: Set<string>;
}

/** Takes changes without renames. */
export function footprintOf(changes: readonly TreeChange[]): Footprint {
  const foldersWith = (status: TreeChange["status"]): Set<string> =>
    new Set(changes.flatMap((change) => (change.status === status ? foldersOf(change.path) : [])));
  return {
    files: new Set(changes.map(({ path }) => path)),
    grown: foldersWith("added"),
    shrunk: foldersWith("deleted"),
  };
}

export function overlap(a: Footprint, b: Footprint): boolean {
  return intersect(a.files, b.files) || growsInto(a, b) || growsInto(b, a);
}

/** A new file conflicts with a file that has its folder's name, and with its folder's rename. */
function growsInto({ grown }: Footprint, other: Footprint): boolean {
  return intersect(grown, other.files) || intersect(grown, other.shrunk);
}

function intersect(a: Set<string>, b: Set<string>): boolean {
  return a.size > b.size ? intersect(b, a) : [...a].some((path) => b.has(path));
}
