import { listIndex, parseEntry, type Git, type IndexEntry } from "../../git";
import { parentOf, type RawPath } from "../../system";
import { isPlaceholder } from "./well-known";

/** What the index says that `git status` does not. */
export interface Tracked {
  /** The files that git has been told not to look at. */
  flagged: IndexEntry[];
  submodules: RawPath[];
  /** Every folder with a tracked file somewhere below it, placeholders aside. */
  folders: Set<RawPath>;
}

export async function readTracked(git: Git): Promise<Tracked> {
  const tracked: Tracked = { flagged: [], submodules: [], folders: new Set() };
  let lastFolder = "";
  for (const line of await listIndex(git)) {
    if (line.startsWith("160000", 2)) tracked.submodules.push(parseEntry(line).path);
    else if (line[0] !== "H" && line[0] !== "M") tracked.flagged.push(parseEntry(line));

    const path = line.slice(line.indexOf("\t") + 1);
    let folder = parentOf(path);
    if (folder === lastFolder || isPlaceholder(path)) continue;
    lastFolder = folder;
    for (; folder !== "" && !tracked.folders.has(folder); folder = parentOf(folder)) {
      tracked.folders.add(folder);
    }
  }
  return tracked;
}
