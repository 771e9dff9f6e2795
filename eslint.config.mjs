import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";
import { layers } from "./scripts/lint/layers.mjs";

/** The core's folders. Each imports only from the rows before its own. */
const rows = [
  ["shared"],
  ["system"],
  ["git", "store"],
  ["repository"],
  ["config"],
  ["model"],
  ["merged", "checkout", "hosts"],
  ["run", "packages"],
  ["setup", "branches", "tasks"],
  ["creation", "removal", "move", "integration"],
  ["state"],
  ["watching", "agents", "cleanup", "doctor", "forge"],
  ["workflows"],
  ["api"],
  ["manager.ts"],
];

const vscode = { regex: "^vscode$", message: "Only editor/ and extension.ts import vscode." };
const simpleGit = { regex: "^simple-git", message: "Only the runner imports simple-git." };
const frontEnds = {
  regex: "^(\\.\\./)+(editor|cli|mcp|extension)(/|$)",
  message: "Nothing imports a front end.",
};
const otherFrontEnds = { ...frontEnds, regex: "^(\\.\\./)+(cli|mcp)(/|$)" };
const processes = {
  regex: "^((node:)?child_process|cross-spawn)$",
  allowTypeImports: true,
  message: "Only core/system and the git runner start processes.",
};

/** Each of these keeps the bundler from leaving out the rest of zod, with all its languages. */
const wholeZod = [
  "MemberExpression[object.name='z'][property.name=/^(core|locales)$/]",
  "ImportDeclaration[source.value=/^zod/][importKind='value'] > :matches(ImportDefaultSpecifier, ImportSpecifier[imported.name=/^(z|core|locales)$/])",
].map((selector) => ({
  selector,
  message: "This puts all of zod in the bundle. Use `import * as z`, and z.core only for types.",
}));

function forbidImports(files, ...patterns) {
  return { files, rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default defineConfig(
  { ignores: ["dist", ".cache", ".vscode-test"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ["src/**/*.ts"],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { project: { rules: { layers } } },
    rules: {
      "project/layers": ["error", { rows, forFrontEnds: ["manager.ts", "shared", "system"] }],
      eqeqeq: "error",
      "no-console": "error",
      "no-restricted-syntax": ["error", ...wholeZod],
      // VS Code declares Disposable as a class, and itself passes any object with `dispose` for one.
      "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
  forbidImports(["src/extension.ts", "src/editor/**"], simpleGit, processes, otherFrontEnds),
  forbidImports(["src/cli/**", "src/mcp/**"], vscode, simpleGit, processes, frontEnds),
  forbidImports(["src/webview/**"], {
    regex: "^(?!\\./)",
    message: "The board's page only shows what it is sent.",
  }),
  forbidImports(["src/core/**"], vscode, simpleGit, processes),
  forbidImports(["src/core/system/**"], vscode, simpleGit),
  forbidImports(["src/core/git/runner.ts"], vscode),
);
