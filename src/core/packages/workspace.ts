import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import picomatch from "picomatch";
import { ifPresent, isInside } from "../system";
import { isFile } from "./project";

/** The folders that a workspace's patterns reach and that have a manifest. Exclusions are ignored. */
export function findMembers(root: string, patterns: readonly string[], manifest: string): string[] {
  const found = patterns
    .filter((pattern) => !pattern.startsWith("!"))
    .flatMap((pattern) => expand(root, pattern.split("/").filter(Boolean)));
  return [...new Set(found)].filter((folder) => isFile(join(folder, manifest))).sort();
}

function expand(folder: string, [step, ...rest]: readonly string[]): string[] {
  if (step === undefined) return [folder];
  if (!/[*?[{(]/.test(step)) return expand(join(folder, step), rest);
  const names = (ifPresent(() => readdirSync(folder, { withFileTypes: true })) ?? [])
    .filter((it) => it.isDirectory() || (it.isSymbolicLink() && step !== "**"))
    .map(({ name }) => name)
    .filter((name) => name !== "node_modules" && !name.startsWith("."));
  if (step === "**") {
    const deeper = names.flatMap((name) => expand(join(folder, name), [step, ...rest]));
    return [...expand(folder, rest), ...deeper];
  }
  const matches = picomatch(step);
  return names.filter((it) => matches(it)).flatMap((name) => expand(join(folder, name), rest));
}

/** The folders above `folder`, as far as `top`. */
export function foldersAbove(folder: string, top: string): string[] {
  const parent = dirname(folder);
  return parent !== folder && isInside(top, parent) ? [parent, ...foldersAbove(parent, top)] : [];
}
