import { readdirSync, type Dirent } from "node:fs";
import { join } from "node:path";
import { PACKAGE_MANAGERS } from "../config";
import { isOfTheProject } from "./found-installs";

const MAX_FOLDERS = 150;

/** Whether the top folders have a lock file, a manifest or local settings. Starts no process. */
export function mayNeedSetup(mainPath: string): boolean {
  const telling = new Set([
    ...PACKAGE_MANAGERS.flatMap(({ files }) => files),
    "package.json",
    ".dev.vars",
  ]);
  const queue = [""];
  for (const folder of queue) {
    for (const entry of readFolder(join(mainPath, folder))) {
      const path = folder + entry.name;
      if (telling.has(entry.name) || entry.name.startsWith(".env")) return true;
      if (entry.isDirectory() && queue.length < MAX_FOLDERS && isOfTheProject(path))
        queue.push(`${path}/`);
    }
  }
  return false;
}

function readFolder(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // Nothing could be copied from it either.
    return [];
  }
}
