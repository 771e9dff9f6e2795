import type { Plugin } from "esbuild";

/**
 * Electron's `fs` takes a `*.asar` file for a folder, also under ELECTRON_RUN_AS_NODE, and cannot
 * delete or copy one. So in every bundle `fs` is Electron's untouched `original-fs`, where there is
 * one. Setting `process.noAsar` would change all other extensions in the same host.
 */
export const plainFs: Plugin = {
  name: "plain-fs",
  setup(build) {
    // Each import of a CommonJS module copies all its properties, which would slow every start.
    // So all imports go through one ES module.
    build.onResolve({ filter: /^(node:)?fs(\/promises)?$/ }, ({ path, kind, namespace }) =>
      kind === "import-statement" && namespace === "file"
        ? { path: path.replace("node:", ""), namespace: "shared-fs" }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: "shared-fs" }, ({ path }) => ({
      contents: `export * from "${path}"; export { default } from "${path}";`,
    }));
    const namespace = "plain-fs";
    build.onResolve({ filter: /^(node:|original-)?fs(\/promises)?$/ }, (request) =>
      request.namespace === namespace
        ? { path: request.path, external: true }
        : { path: request.path.replace("node:", ""), namespace },
    );
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `const fs = process.versions.electron ? require("original-fs") : require("node:fs");
        module.exports = ${path === "fs" ? "fs" : "fs.promises"};`,
    }));
  },
};
