import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { listIfPresent, readTextIfPresent } from "./files";

export function isPythonEnvironment(folder: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));
}

/** The projects that an environment runs in place, or was made for. Poetry keeps it far from them. */
export function foldersInstalledIn(environment: string): string[] {
  const linesOf = (...path: string[]): string[] =>
    readTextIfPresent(join(...path))?.split(/\r?\n/) ?? [];
  try {
    const libraries = listIfPresent(join(environment, "lib")).map((name) => join("lib", name));
    const installed = ["Lib", ...libraries.filter((name) => /py[^\\/]*\d/.test(name))]
      .map((library) => join(environment, library, "site-packages"))
      .flatMap((site) =>
        listIfPresent(site).flatMap((name) => {
          if (name.endsWith(".pth")) return linesOf(site, name);
          if (!name.endsWith(".dist-info")) return [];
          return editableSource(linesOf(site, name, "direct_url.json").join(""));
        }),
      );
    return [...installed, ...linesOf(environment, ".project")];
  } catch {
    // An environment that we cannot read is none that a command could use.
    return [];
  }
}

/** The record is defined in PEP 610. */
function editableSource(record: string): string[] {
  const url = /"editable":\s*true/.test(record) && /"(file:\/\/\/[^"]+)"/.exec(record)?.[1];
  return url ? [fileURLToPath(url)] : [];
}
