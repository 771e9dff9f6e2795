import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { digest } from "../shared";
import { isInside, slashed } from "../system";
import type { Install } from "./install-command";
import { readNodeProject } from "./node-project";
import { isFile, type Project } from "./project";
import { readPythonProject } from "./python-project";

export function readProject(top: string, install: Install): Project {
  return install.tool === "uv" ? readPythonProject(top, install) : readNodeProject(top, install);
}

/**
 * A digest of the lock file, manifests, patches and settings that the install reads in the
 * checkout at `top`, as they are on disk. It is the same in any checkout that has the same.
 */
export function installInputs(top: string, install: Install): string {
  return digestOfInputs(top, readProject(top, install));
}

export function digestOfInputs(top: string, { inputs }: Project): string {
  const files = [...new Set(inputs)]
    .filter(isFile)
    .map((file) => [
      isInside(top, file) ? slashed(relative(top, file)) : file,
      digest(readFileSync(file)),
    ]);
  return digest(JSON.stringify(files));
}
