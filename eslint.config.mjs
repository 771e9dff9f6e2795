import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import tseslint from "typescript-eslint";

const vscode = { regex: "^vscode$", message: "Only editor/ and extension.ts import vscode." };
const simpleGit = { regex: "^simple-git", message: "Only the runner imports simple-git." };
const frontEnds = {
  regex: "^(\\.\\./)+(editor|cli|mcp|extension)(/|$)",
  message: "Nothing imports a front end.",
};
const otherFrontEnds = { ...frontEnds, regex: "^(\\.\\./)+(cli|mcp)(/|$)" };
const coreInternals = {
  regex: "/core/(?!(manager|shared/[\\w-]+)$)",
  message: "Front ends reach the core through core/manager.",
};
const manager = {
  regex: "^\\.+(/\\.\\.)*/manager$",
  message: "Use cases do not call the manager.",
};
const useCases = {
  regex:
    "^(\\.\\./)+(tasks|worktrees|setup|removal|agents|integration|spare|upkeep|config|repository)(/|$)",
  message: "The store, git and shared helpers know nothing of the use cases.",
};

/** Each of these keeps the bundler from leaving out the rest of zod, with all its languages. */
const wholeZod = [
  "MemberExpression[object.name='z'][property.name=/^(core|locales)$/]",
  "ImportDeclaration[source.value=/^zod/][importKind='value'] > :matches(ImportDefaultSpecifier, ImportSpecifier[imported.name=/^(z|core|locales)$/])",
].map((selector) => ({
  selector,
  message: "This puts all of zod in the bundle. Use `import * as z`, and z.core only for types.",
}));

/** Imports point one way: front ends, manager, use cases, store and git. */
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
    rules: {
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
  forbidImports(["src/extension.ts", "src/editor/**"], simpleGit, otherFrontEnds, coreInternals),
  forbidImports(["src/cli/**", "src/mcp/**"], vscode, simpleGit, frontEnds, coreInternals),
  forbidImports(["src/core/**"], vscode, simpleGit, frontEnds, manager),
  forbidImports(
    ["src/core/{git,store,shared}/**"],
    vscode,
    simpleGit,
    frontEnds,
    manager,
    useCases,
  ),
  forbidImports(["src/core/git/runner.ts"], vscode, frontEnds, manager, useCases),
);
