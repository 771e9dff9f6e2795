import { execFileSync, execSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cachedFolder } from "../scripts/user-cache";
import { write } from "../test/support/sandbox";

export type Tool = "npm" | "yarn" | "pnpm" | "uv";

export interface Project {
  /** Holds the files to commit: manifests, sources and the lock file. */
  folder: string;
  /** The command that `wtask init` proposes. */
  install: string;
  /** Fails unless a dependency and the checkout's own package can be loaded. */
  check: string;
}

const INSTALLS: Record<Tool, string> = {
  npm: "npm ci",
  yarn: "yarn install --frozen-lockfile",
  pnpm: "pnpm install --frozen-lockfile",
  uv: "uv sync --frozen",
};

const WEB = {
  react: "19.1.0",
  "react-dom": "19.1.0",
  "@tanstack/react-query": "5.80.7",
  "date-fns": "4.1.0",
  vite: "6.3.5",
  "@vitejs/plugin-react": "4.5.2",
};
const API = { express: "5.1.0", zod: "3.25.67", pino: "9.7.0", lodash: "4.17.21" };
const TOOLS = {
  typescript: "5.8.3",
  eslint: "9.29.0",
  "typescript-eslint": "8.34.1",
  prettier: "3.5.3",
  mocha: "11.7.0",
};

/** The lock file is made once, and kept. Rename the folder when the recipe changes. */
export async function prepareProject(tool: Tool): Promise<Project> {
  if (tool === "yarn" || tool === "pnpm") await provideManagers();
  const wheels = tool === "uv" ? await cachedFolder("bench-wheels-1", packWheels) : "";
  const folder = await cachedFolder(`bench-${tool}-1`, async (made) => {
    console.error(`Resolving the packages for ${tool}. This happens once.`);
    write(made, tool === "uv" ? pythonFiles(wheels) : nodeFiles(tool));
    execSync(tool === "uv" ? "uv lock" : `${tool} install`, { cwd: made, stdio: "pipe" });
    for (const member of [".", "apps/web", "apps/api"])
      rmSync(join(made, member, "node_modules"), { recursive: true, force: true });
  });
  const check =
    tool === "uv"
      ? `.venv/bin/python -c "import shared, part0"`
      : `cd apps/api && node -e "require('express'); require('shared')"`;
  return { folder, install: INSTALLS[tool], check };
}

async function provideManagers(): Promise<void> {
  const folder = await cachedFolder("bench-managers-1", async (made) => {
    write(made, { "package.json": "{}" });
    execSync("npm install pnpm@10 yarn@1", { cwd: made, stdio: "pipe" });
  });
  process.env.PATH = [join(folder, "node_modules", ".bin"), process.env.PATH].join(delimiter);
}

function nodeFiles(tool: Tool): Record<string, string> {
  const manifest = (name: string, rest: object): string =>
    JSON.stringify({ name, version: "1.0.0", private: true, ...rest }, null, 2);
  const shared = tool === "pnpm" ? "workspace:*" : "1.0.0";
  return {
    "package.json": manifest("app", { workspaces: ["apps/*"], devDependencies: TOOLS }),
    "apps/web/package.json": manifest("web", { dependencies: { ...WEB, shared } }),
    "apps/api/package.json": manifest("api", { dependencies: { ...API, shared } }),
    "apps/shared/package.json": manifest("shared", {}),
    "apps/shared/index.js": "module.exports = {};\n",
    ...(tool === "pnpm" && {
      "pnpm-workspace.yaml": "packages:\n  - apps/*\nonlyBuiltDependencies:\n  - esbuild\n",
    }),
  };
}

const WHEELS = 10;

function pythonFiles(wheels: string): Record<string, string> {
  const parts = Array.from({ length: WHEELS }, (_, n) => `part${n}`);
  return {
    ".gitignore": ".venv/\n__pycache__/\n",
    "src/shared/__init__.py": "",
    "pyproject.toml": `[project]
name = "shared"
version = "1.0"
dependencies = ${JSON.stringify(parts)}

[build-system]
requires = ["uv_build"]
build-backend = "uv_build"

[tool.uv]
no-index = true
find-links = [${JSON.stringify(wheels)}]
`,
  };
}

/** Each wheel holds the sources of Python's own library, so that no index is needed. */
async function packWheels(folder: string): Promise<void> {
  const python = (cwd: string, ...args: string[]): string =>
    execFileSync("python3", args, { cwd, encoding: "utf8" }).trim();
  const library = python(".", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))");
  const source = join(folder, "source");
  for (let n = 0; n < WHEELS; n++) {
    const [name, info] = [`part${n}`, `part${n}-1.0.dist-info`];
    mkdirSync(source, { recursive: true });
    cpSync(library, join(source, name, "library"), {
      recursive: true,
      filter: (path) =>
        /^(|.*\.py|[^.]*)$/.test(path.slice(library.length)) &&
        !/[\\/](__pycache__|site-packages|test|sitecustomize\.py)$/.test(path),
    });
    write(source, {
      [`${name}/__init__.py`]: "",
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    });
    const files = readdirSync(source, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(source.length + 1));
    const record = [...files, `${info}/RECORD`].map((path) => `${path},,\n`).join("");
    write(source, { [`${info}/RECORD`]: record });
    python(source, "-m", "zipfile", "-c", join(folder, `${name}-1.0-py3-none-any.whl`), name, info);
    rmSync(source, { recursive: true });
  }
}
