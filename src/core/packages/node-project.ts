import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { parseStored } from "../shared";
import { exists, ifPresent, isInside } from "../system";
import type { Install } from "./install-command";
import { isFile, textOf, type Project } from "./project";
import { findMembers, foldersAbove } from "./workspace";

const names = z.array(z.string());
const manifestSchema = z.object({
  workspaces: z.optional(z.union([names, z.object({ packages: z.optional(names) })])),
  scripts: z.optional(z.record(z.string(), z.unknown())),
  bin: z.optional(z.union([z.string(), z.record(z.string(), z.string())])),
});

const LOCK_FILES: Record<string, string[]> = {
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
};
const SETTINGS = [
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".yarnclean"],
  ...["pnpm-workspace.yaml", ".pnpmfile.cjs", ".pnpmfile.mjs"],
];
const LIFECYCLE = /^((pre|post)?install|prepare)$/;
const PATCH_FOLDERS = ["patches", ".yarn/patches", ".yarn/releases", ".yarn/plugins"];

/** A dependency that is a file or folder on this disk, as manifests name it. */
const LOCAL = /"[^"]+"\s*:\s*"(file:|link:|portal:|(?=\.\.?\/|\/))([^"]+)"/g;
const DEPENDENCIES = /"(\w*[dD]ependencies|resolutions|overrides)"\s*:\s*\{[^}]*\}/g;
const PATCH = /[^\s"':]+\.(patch|diff)\b/g;

export function readNodeProject(top: string, { tool, folder }: Install): Project {
  const root = join(top, folder);
  const above = foldersAbove(root, top);
  const locks = LOCK_FILES[tool] ?? [];
  const lock = locks.map((name) => textOf(join(root, name))).join("");
  const members = new Set([root, ...membersOf(root, tool)]);
  const inputs: string[] = [];
  const programs: string[] = [];
  let hasScripts = false;
  // Pnpm copies the sources of a dependency of type `directory`.
  let isPredictable =
    lock !== "" &&
    !lock.includes("type: directory") &&
    !above.some((it) => membersOf(it, tool).includes(root));

  for (const member of members) {
    const text = textOf(join(member, "package.json"));
    const manifest = parseStored(manifestSchema, text);
    if (!manifest || !isInside(top, member)) isPredictable = false;
    const { bin = {}, scripts = {} } = manifest ?? {};
    hasScripts ||= Object.keys(scripts).some((name) => LIFECYCLE.test(name));
    const commands = typeof bin === "string" ? [bin] : Object.values(bin);
    programs.push(...commands.map((it) => join(member, it)).filter((it) => isInside(top, it)));
    inputs.push(
      ...["package.json", "binding.gyp", ".npmrc", ...locks].map((it) => join(member, it)),
    );
    const dependencies = text.match(DEPENDENCIES)?.join("") ?? "";
    for (const [, kind, path = ""] of dependencies.matchAll(LOCAL)) {
      const target = resolve(member, path);
      const isLinked = tool === "npm" || kind === "link:";
      if (isFile(target)) inputs.push(target);
      else if (isLinked && isInside(top, target)) members.add(target);
      else isPredictable = false;
    }
  }
  const declared = ["package.json", "pnpm-workspace.yaml"].map((it) => textOf(join(root, it)));
  inputs.push(
    ...[root, ...above].flatMap((it) => SETTINGS.map((name) => join(it, name))),
    ...(declared.join("\n").match(PATCH) ?? []).map((path) => resolve(root, path)),
    ...[...members].flatMap((it) => PATCH_FOLDERS.flatMap((name) => filesIn(join(it, name)))),
  );
  const outputs = [...members].map((member) => join(member, "node_modules"));
  // Yarn 2 and later run scripts in a shell of their own, where we cannot see what they read.
  if (lock.includes("\n__metadata:") || exists(join(root, ".pnp.cjs"))) isPredictable = false;
  return { inputs, outputs, programs, hasScripts, isPredictable };
}

function membersOf(root: string, tool: string): string[] {
  if (tool === "pnpm") {
    const settings = textOf(join(root, "pnpm-workspace.yaml")).replace(/(^|\s)#.*/g, "$1");
    const [, list = ""] = /^["']?packages["']?:(.*(?:\r?\n(?:[\s\]-].*)?)*)/m.exec(settings) ?? [];
    const patterns = list.match(/"[^"]*"|'[^']*'|[^\s,[\]-][^\s,\]]*/g) ?? [];
    const unquoted = patterns.map((it) => it.replace(/^["']|["']$/g, ""));
    return findMembers(root, unquoted, "package.json");
  }
  const { workspaces = [] } = parseStored(manifestSchema, textOf(join(root, "package.json"))) ?? {};
  const patterns = Array.isArray(workspaces) ? workspaces : (workspaces.packages ?? []);
  return findMembers(root, patterns, "package.json");
}

function filesIn(folder: string): string[] {
  const found = ifPresent(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [];
  return found.sort().map((name) => join(folder, name));
}
