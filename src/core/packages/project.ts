import { statSync } from "node:fs";
import { ifPresent, readTextIfPresent } from "../system";

/** What an install reads of a checkout, and where it writes. All paths are absolute. */
export interface Project {
  /** The files whose content decides the result. Some may be absent. */
  inputs: string[];
  /** The package folders that it may make. The first it always makes. */
  outputs: string[];
  /** The project's own commands, which the install makes executable. */
  programs: string[];
  /** It has scripts of its own that an install may run. */
  hasScripts: boolean;
  /** False if the result may depend on more than `inputs`, or lie outside `outputs`. */
  isPredictable: boolean;
}

export function isFile(path: string): boolean {
  return ifPresent(() => statSync(path, { throwIfNoEntry: false }))?.isFile() ?? false;
}

/** Empty where there is no such file. */
export function textOf(path: string): string {
  return isFile(path) ? (readTextIfPresent(path) ?? "") : "";
}
