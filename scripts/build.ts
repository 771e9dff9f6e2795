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
];

runScript(async () => {
  await Promise.all(bundles.map((bundle) => build({ ...common, ...bundle })));
  writeThirdPartyNotices();
  writeFileSync("dist/wtask.schema.json", JSON.stringify(configJsonSchema(), null, 2));
  for (const name of readdirSync("dist")) if (name.endsWith(".cache")) rmSync(`dist/${name}`);
  // The first run fills the launcher's cache, even where it finds no repository to list.
  spawnSync(process.execPath, ["dist/cli.js", "list"]);
});
