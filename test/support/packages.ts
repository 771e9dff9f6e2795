import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { spawnSync } from "cross-spawn";
import which from "which";
import { temporaryFolder, write } from "./sandbox";

let shelf: string;

/** Where the packages `one`, `two` and `three` lie, with the package managers' caches. */
function onShelf(...path: string[]) {
  return join((shelf ??= temporaryFolder()), ...path);
}

export function has(program: string) {
  return which.sync(program, { nothrow: true }) !== null;
}

/** Variables that keep every package manager off the network and out of the user's caches. */
export function offline() {
  return {
    npm_config_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
    npm_config_cache: onShelf("npm"),
    npm_config_store_dir: onShelf("pnpm"),
    YARN_CACHE_FOLDER: onShelf("yarn"),
    YARN_GLOBAL_FOLDER: onShelf("yarn-global"),
    YARN_NODE_LINKER: "node-modules",
    YARN_ENABLE_TELEMETRY: "0",
    UV_CACHE_DIR: onShelf("uv"),
    UV_OFFLINE: "1",
    PIP_NO_INDEX: "1",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
  };
}

export function runTool(cwd: string, program: string, ...args: string[]) {
  const env = { ...process.env, ...offline() };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout;
}

const made = new Map<string, string>();

function once(file: string, make: (source: string, target: string) => void) {
  if (!made.has(file)) make(temporaryFolder(), onShelf(file));
  return made.set(file, onShelf(file)).get(file);
}

/** A packed npm package with a command. */
export function tarball(name: string) {
  return once(`${name}-1.0.0.tgz`, (source) => {
    write(source, {
      "package.json": JSON.stringify({ name, version: "1.0.0", bin: "cli.js" }),
      "cli.js": `#!/usr/bin/env node\n// ${name}\n`,
      "index.js": `module.exports = require("./lib/name.js"); // ${name}\n`,
      "lib/name.js": `module.exports = "${name}";\n`,
    });
    runTool(source, "npm", "pack", "--pack-destination", onShelf());
  });
}

/** A packed Python package. */
export function wheel(name: string) {
  return once(`${name}-1.0-py3-none-any.whl`, (source, target) => {
    const info = `${name}-1.0.dist-info`;
    const files = {
      [`${name}/__init__.py`]: `NAME = "${name}"\n`,
      [`${name}/more.py`]: "",
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    };
    const rows = Object.entries(files).map(([path, text]) => {
      const hash = createHash("sha256").update(text).digest("base64url");
      return `${path},sha256=${hash},${text.length}\n`;
    });
    write(source, { ...files, [`${info}/RECORD`]: `${rows.join("")}${info}/RECORD,,\n` });
    execFileSync("python3", ["-m", "zipfile", "-c", target, name, info], { cwd: source });
  });
}
