import { rmdirSync } from "node:fs";
import { join } from "node:path";
import { foldersOf } from "./paths";

export function removeEmptyFolders(top: string, file: string, staying?: ReadonlySet<string>): void {
  const folders = foldersOf(file).filter((folder) => !staying?.has(folder));
  try {
    for (const folder of folders.reverse()) rmdirSync(join(top, folder));
  } catch {
    // The first one that holds something ends it.
  }
}
