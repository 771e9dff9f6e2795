import { join, resolve } from "node:path";
import type { Install } from "./install-command";
import { isFile, textOf, type Project } from "./project";
import { foldersAbove } from "./workspace";

const SETTINGS = ["pyproject.toml", "uv.toml", ".python-version", ".python-versions"];
/** A package of `uv.lock` that comes from this disk. */
const LOCAL = /^source = \{ (?:editable|directory|virtual|path) = "([^"]+)"/gm;
/** A wheel in a folder that stands in for an index. */
const LOCAL_INDEX = /^source = \{ registry = "(?!https?:)([^"]+)"[^]*?(?=^\[\[|$(?![^]))/gm;

export function readPythonProject(top: string, { folder }: Install): Project {
  const root = join(top, folder);
  const above = foldersAbove(root, top);
  const lock = textOf(join(root, "uv.lock"));
  const inputs = [
    join(root, "uv.lock"),
    ...[root, ...above].flatMap((it) => SETTINGS.map((name) => join(it, name))),
  ];
  for (const [, path = ""] of lock.matchAll(LOCAL)) {
    const source = resolve(root, path);
    inputs.push(isFile(source) ? source : join(source, "pyproject.toml"));
  }
  for (const [entry, index = ""] of lock.matchAll(LOCAL_INDEX)) {
    for (const [, file = ""] of entry.matchAll(/\{ path = "([^"]+)"/g))
      inputs.push(resolve(root, index, file));
  }
  const mayBeMember = above.some((it) => textOf(join(it, "pyproject.toml")).includes("workspace"));
  return {
    inputs,
    outputs: [join(root, ".venv")],
    programs: [],
    hasScripts: false,
    isPredictable: lock !== "" && !mayBeMember,
  };
}
