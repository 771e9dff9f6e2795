import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import ts from "typescript";

const CORE = resolve(import.meta.dirname, "../../src/core");

/** The file that a relative import names, if it is one of ours. */
function resolveImport(from, name) {
  if (!name.startsWith(".")) return undefined;
  const path = resolve(dirname(from), name);
  return [`${path}.ts`, join(path, "index.ts")].find((file) => existsSync(file));
}

/** A file's folder in the core. The manager's is "manager.ts", and a front end's is "..". */
function folderOf(file) {
  return relative(CORE, file).split(sep)[0];
}

const importsByFile = new Map();

function importsOf(file) {
  if (!importsByFile.has(file)) {
    const { importedFiles } = ts.preProcessFile(readFileSync(file, "utf8"));
    const files = importedFiles.flatMap(({ fileName }) => resolveImport(file, fileName) ?? []);
    importsByFile.set(file, files);
  }
  return importsByFile.get(file);
}

function reaches(start, goal) {
  const seen = new Set([start]);
  for (const file of seen) for (const next of importsOf(file)) seen.add(next);
  return seen.has(goal);
}

function faultOf(from, to, { rows, forFrontEnds }) {
  const [own, other] = [folderOf(from), folderOf(to)];
  const rowOf = (folder) => rows.findIndex((row) => row.includes(folder));
  if (own === other) return reaches(to, from) ? "circle" : null;
  if (own === "..") {
    if (!forFrontEnds.includes(other)) return "frontEnd";
  } else if (rowOf(own) < 0) return "unlisted";
  else if (rowOf(other) < 0 || rowOf(other) >= rowOf(own)) return "upward";
  const index = join(CORE, other, "index.ts");
  return existsSync(index) && to !== index ? "inner" : null;
}

/** Holds the core's rows. Imports of types count like any other. */
export const layers = {
  meta: {
    schema: false,
    messages: {
      upward: "{{own}} may import only the rows before its own, and {{other}} is not in one.",
      inner: "Import {{other}} through its index.",
      circle: "This import closes a circle.",
      unlisted: "Give {{own}} a row in eslint.config.mjs.",
      frontEnd: "Front ends reach {{other}} through core/manager.",
    },
  },
  create(context) {
    const check = ({ source }) => {
      const to = typeof source?.value === "string" && resolveImport(context.filename, source.value);
      const messageId = to && faultOf(context.filename, to, context.options[0]);
      if (!messageId) return;
      const data = { own: folderOf(context.filename), other: folderOf(to) };
      context.report({ node: source, messageId, data });
    };
    return {
      "ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration": check,
      "ImportExpression, TSImportType": check,
    };
  },
};
