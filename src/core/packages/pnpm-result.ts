import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Job } from "./conditions";
import type { Item } from "./copy";
import { textOf } from "./project";
import { Unfit } from "./unfit";

/** An entry under `snapshots` that is optional, with its name and version. */
const OPTIONAL = /^ {2}'?((@?[^@\s']+)@[^\s'(]+).*:\n(?: {4}.*\n)*? {4}optional: true$/gm;

/** If an optional package cannot be downloaded, pnpm goes on and even lists it as installed. */
export function requireDownloads(
  { top, install }: Job,
  files: readonly Item[],
  unbuilt: readonly string[],
): void {
  for (const { path, target } of files) {
    const isDangling = target?.match(/(^|\/)node_modules\//) && !existsSync(path);
    if (isDangling && !unbuilt.includes(resolve(dirname(path), target ?? "")))
      throw new Unfit(path);
  }
  // Where the packages are hoisted, no link shows the gap.
  const modules = join(top, install.folder, "node_modules");
  const skipped = textOf(join(modules, ".modules.yaml")).split(/^ *"?skipped"?:/m)[1] ?? "";
  const manifests = files.map(({ path }) => path).filter((it) => it.endsWith("/package.json"));
  const folders = [...manifests.map(dirname), ...unbuilt];
  const lock = textOf(join(modules, ".pnpm/lock.yaml"));
  for (const [, id = "", name = ""] of lock.matchAll(OPTIONAL)) {
    if (!skipped.includes(id) && !folders.some((it) => it.endsWith(`/node_modules/${name}`)))
      throw new Unfit(id);
  }
}
