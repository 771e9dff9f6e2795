import { build, type BuildOptions } from "esbuild";
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { configJsonSchema } from "../src/core/config/json-schema";
import { plainFs } from "./plain-fs";
import { runScript } from "./project";
import { writeThirdPartyNotices } from "./third-party-notices";

const common: BuildOptions = {
  bundle: true,
  platform: "node",
  target: "node22",
  format: "cjs",
  // jsonc-parser's CommonJS build loads its parts in a way that no bundler can follow.
  mainFields: ["module", "main"],
  plugins: [plainFs],
  minify: true,
  sourcemap: "linked",
  logLevel: "warning",
};

/** The task board also runs in whichever browser shows a remote editor. */
const page: BuildOptions = {
  platform: "browser",
  format: "iife",
  target: ["chrome134", "firefox128", "safari18"],
  plugins: [],
};

const bundles: BuildOptions[] = [
  { entryPoints: ["src/extension.ts"], outfile: "dist/extension.js", external: ["vscode"] },
  {
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli-main.js",
    // The launcher runs it as a plain script, which has no `import()`.
    supported: { "dynamic-import": false },
  },
  {
    entryPoints: ["src/cli/launch.ts"],
    outfile: "dist/cli.js",
    banner: { js: "#!/usr/bin/env node" },
  },
  { entryPoints: ["src/mcp/main.ts"], outfile: "dist/mcp.js" },
  { entryPoints: ["src/webview/main.ts"], outfile: "dist/board.js", ...page },
  { entryPoints: ["src/webview/board.css"], outfile: "dist/board.css", ...page },
];

runScript(async () => {
  await Promise.all(bundles.map((bundle) => build({ ...common, ...bundle })));
  writeThirdPartyNotices();
  writeFileSync("dist/wtask.schema.json", JSON.stringify(configJsonSchema(), null, 2));
  for (const name of readdirSync("dist")) if (name.endsWith(".cache")) rmSync(`dist/${name}`);
  // The first run fills the launcher's cache, even where it finds no repository to list.
  spawnSync(process.execPath, ["dist/cli.js", "list"]);
});
