import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { openManager } from "../../support/manager";
import { has, offline, runTool, tarball, wheel } from "../../support/packages";
import { commit, makeRepository, temporaryFolder, write } from "../../support/sandbox";

export const INSTALLS = {
  npm: "npm ci",
  pnpm: "pnpm install --frozen-lockfile",
  yarn: "yarn install --frozen-lockfile",
  uv: "uv sync --frozen",
};
export type Tool = keyof typeof INSTALLS;

/** On Windows every worktree gets a real install. */
export function suite(tool: Tool) {
  return has(tool) && process.platform !== "win32" ? describe : describe.skip;
}

/** Keeps the package managers that setup starts off the network, for the tests of one suite. */
export function stayOffline() {
  const saved = { ...process.env };
  before(() => Object.assign(process.env, offline()));
  after(() => {
    for (const name of Object.keys(offline())) {
      if (name in saved) process.env[name] = saved[name];
      else Reflect.deleteProperty(process.env, name);
    }
  });
}

/** A packed package whose install script is this program. */
export function withInstallScript(name: string, program: string) {
  const source = temporaryFolder();
  const manifest = { name, version: "1.0.0", scripts: { postinstall: "node build.js" } };
  write(source, { "package.json": JSON.stringify(manifest), "build.js": program });
  runTool(source, "npm", "pack", "--ignore-scripts");
  return join(source, `${name}-1.0.0.tgz`);
}

export interface Plan {
  /** Where the lock file is. */
  folder?: string;
  setup?: string[];
  spare?: string;
  scripts?: Record<string, string>;
  /** More packed packages, by name. */
  packed?: Record<string, string>;
  /** The one of them that is optional. */
  optional?: string;
  files?: Record<string, string>;
}

function writeNodeProject(root: string, tool: Tool, { scripts, packed = {}, optional }: Plan) {
  const archives = Object.entries({ one: tarball("one"), ...packed });
  fs.mkdirSync(join(root, "vendor"), { recursive: true });
  for (const [name, file] of archives)
    fs.copyFileSync(String(file), join(root, `vendor/${name}.tgz`));
  const dependencies = {
    ...Object.fromEntries(archives.map(([name]) => [name, `file:vendor/${name}.tgz`])),
    member: tool === "pnpm" ? "workspace:*" : "1.0.0",
  };
  const pnpm = {
    onlyBuiltDependencies: Object.keys(packed).flatMap((it) => [it, `${it}@file:vendor/${it}.tgz`]),
  };
  write(root, {
    "package.json": JSON.stringify({
      private: true,
      workspaces: ["libs/*"],
      dependencies: { ...dependencies, ...(optional && { [optional]: undefined }) },
      optionalDependencies: optional && { [optional]: `file:vendor/${optional}.tgz` },
      scripts,
      pnpm,
    }),
    "libs/member/package.json": JSON.stringify({ name: "member", version: "1.0.0", bin: "cli.js" }),
    "libs/member/cli.js": "#!/usr/bin/env node\nconsole.log(__dirname);\n",
    ...(tool === "pnpm" && { "pnpm-workspace.yaml": "packages:\n  - 'libs/*'\n" }),
  });
  runTool(root, tool, "install", "--ignore-scripts");
  fs.rmSync(join(root, "node_modules"), { recursive: true });
  fs.chmodSync(join(root, "libs/member/cli.js"), 0o644);
}

function writePythonProject(root: string) {
  const wheels = { one: wheel("one") };
  const tool = temporaryFolder();
  runTool(tool, "uv", "init", "--package", "--name", "tool", "--vcs", "none", "--no-pin-python");
  runTool(tool, "uv", "build", "--wheel");
  fs.mkdirSync(root, { recursive: true });
  runTool(root, "uv", "init", "--package", "--name", "app", "--vcs", "none", "--no-pin-python");
  fs.cpSync(join(tool, "dist"), join(root, "vendor"), {
    recursive: true,
    filter: (it) => !it.endsWith(".gitignore"),
  });
  fs.copyFileSync(String(wheels.one), join(root, "vendor/one-1.0-py3-none-any.whl"));
  fs.appendFileSync(
    join(root, "pyproject.toml"),
    '\n[tool.uv]\nfind-links = ["vendor"]\nno-index = true\n',
  );
  runTool(root, "uv", "add", "--no-sync", "one", "tool");
}

/** A repository with a workspace or a Python package, whose setup installs with the real tool. */
export async function makeInstalling(tool: Tool, plan: Plan = {}) {
  const main = makeRepository({ ".gitignore": "node_modules/\n.venv/\n*.out\n__pycache__/\n" });
  const root = join(main, plan.folder ?? ".");
  if (tool === "uv") writePythonProject(root);
  else writeNodeProject(root, tool, plan);
  commit(main, plan.files ?? {});
  const configure = (settings: object) =>
    write(main, {
      ".git/wtask/config.json": JSON.stringify({
        setup: plan.setup ?? [INSTALLS[tool]],
        spare: plan.spare ?? "always",
        ...settings,
      }),
    });
  configure({});
  const { manager } = await openManager(main);
  /** Creates a worktree and sets it up. */
  const create = async (name: string) => {
    const { path } = await manager.worktrees.create({ name });
    let output = "";
    await manager.setup.run(name, { onOutput: (text) => (output += text) });
    return { path, reused: output.includes("Reused the packages") };
  };
  const taken = async (name: string) => {
    const { path, reused } = await create(name);
    const { events } = manager.events({ limit: 100 });
    assert.ok(reused, JSON.stringify(events.filter((it) => it.event.startsWith("packages"))));
    return path;
  };
  const installed = async (name: string) => {
    const { path, reused } = await create(name);
    assert.ok(!reused, `${name} did not get a real install.`);
    return path;
  };
  return { main, manager, configure, create, taken, installed };
}

/** The times that a package manager writes down. */
const DATES =
  /(prunedAt"?: .*|"lastValidatedTimestamp": \d+|"n?a?n?o?s(ecs)?_since_epoch":\d+|uv_cache\.json,.*)/g;

/** Every file, folder and link of a checkout, with its mode and content. */
export function picture(top: string, from = ""): Record<string, string> {
  const entries = fs.readdirSync(join(top, from)).flatMap((name): [string, string][] => {
    const path = join(from, name);
    if (path === ".git") return [];
    const stat = fs.lstatSync(join(top, path));
    const mode = stat.mode.toString(8);
    if (stat.isDirectory()) return [[path, mode], ...Object.entries(picture(top, path))];
    if (stat.isSymbolicLink()) return [[path, `-> ${fs.readlinkSync(join(top, path))}`]];
    return [[path, `${mode} ${fs.readFileSync(join(top, path), "latin1").replace(DATES, "")}`]];
  });
  return Object.fromEntries(entries);
}

/** Installs again in the same place, from nothing, and expects the same. */
export function assertAsFresh(path: string, tool: Tool, folder = ".") {
  const prepared = picture(path);
  runTool(path, "git", "clean", "-fdxq");
  runTool(path, "git", "checkout", "-q", ".");
  runTool(join(path, folder), tool, ...INSTALLS[tool].split(" ").slice(1));
  assert.deepEqual(prepared, picture(path));
}

/** The same, with this archive as the optional package `extra`. */
export function withOptional(tool: Tool, archive: string) {
  return makeInstalling(tool, { packed: { extra: archive }, optional: "extra" });
}
