// Paths as git gives them: from the top of a checkout, with forward slashes. The top is "".

import { parentOf } from "../system";

export { parentOf };

export function childOf(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

/** Whether the path, or a folder above it, is one of `paths`. */
export function isWithin(paths: ReadonlySet<string>, path: string): boolean {
  for (let at = path; !paths.has(at); at = parentOf(at)) if (at === "") return false;
  return true;
}
