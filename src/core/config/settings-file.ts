import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from "jsonc-parser";
import { statSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod/mini";
import { formatBytes, invalid, shorten, t, type WtaskError } from "../shared";
import { canonical, ifPresent, isInside, readTextIfPresent } from "../system";
import { describeIssue } from "./issues";

const MAX_FILE_BYTES = 1_000_000;
const MAX_DEPTH = 50;

/** Reads JSON with comments. A missing or empty file has no settings; a fault names its place. */
export function readSettings<T>(file: string, schema: z.ZodMiniType<T>): T {
  return parseSettings(file, readUserText(file) ?? "", schema);
}

/** The same for text that is not on the disk. `file` only names it. */
export function parseSettings<T>(file: string, text: string, schema: z.ZodMiniType<T>): T {
  checkEncoding(file, text);
  const faultAt = (offset: number, fault: string): WtaskError => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    const [line, column] = [lines.length, (lines.at(-1)?.length ?? 0) + 1];
    return invalid("invalid_config", `${file}:${line}:${column}: ${fault}`, {
      details: { file, line, column },
    });
  };

  const tree = parseOrThrow(text, faultAt);
  const parsed = schema.safeParse(tree ? getNodeValue(tree) : {});
  if (parsed.success) return parsed.data;
  const { path, atKey, message } = describeIssue(parsed.error.issues[0] as z.core.$ZodIssue);
  const node = tree && findNodeAtLocation(tree, path);
  throw faultAt((atKey ? node?.parent : node)?.offset ?? 0, message);
}

/** The text of a file that people edit, or null if there is none. */
export function readUserText(file: string): string | null {
  const stats = ifPresent(() => statSync(file, { throwIfNoEntry: false }));
  if (!stats) return null;
  if (!stats.isFile()) throw fileFault(file, t("This is not a file."));
  if (stats.size > MAX_FILE_BYTES)
    throw fileFault(file, t("The file is larger than {0}.", formatBytes(MAX_FILE_BYTES)));
  const text = readTextIfPresent(file);
  if (text) checkEncoding(file, text);
  return text;
}

function checkEncoding(file: string, text: string): void {
  if (/[\0\ufffd]/.test(text)) throw fileFault(file, t("The file is not UTF-8. Save it as UTF-8."));
}

/** The path of a file that a clone can bring, which therefore must not lead out of it. */
export function repositoryFile(mainPath: string, name: string): string {
  const file = join(mainPath, name);
  if (isInside(mainPath, canonical(file))) return file;
  throw fileFault(file, t("This is a link that leads out of the repository."));
}

function fileFault(file: string, fault: string): WtaskError {
  return invalid("invalid_config", `${file}: ${fault}`, { details: { file } });
}

type FaultAt = (offset: number, fault: string) => WtaskError;

function parseOrThrow(text: string, faultAt: FaultAt): Node | undefined {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    throw faultAt(0, t("The file is nested too deeply."));
  }
  const [first] = errors;
  if (first) {
    const fault = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw faultAt(first.offset, t("This is not valid JSON ({0}).", fault));
  }
  if (tree) checkShape(tree, 0, faultAt);
  return tree;
}

/** Of a key that is given twice, JSON silently drops the first. */
function checkShape(node: Node, depth: number, faultAt: FaultAt): void {
  if (depth > MAX_DEPTH) throw faultAt(node.offset, t("The file is nested too deeply."));
  const seen = new Set<string>();
  for (const child of node.children ?? []) {
    if (child.type === "property") {
      const key = String(child.children?.[0]?.value);
      if (seen.has(key)) throw faultAt(child.offset, t('"{0}" is given twice.', shorten(key, 80)));
      seen.add(key);
    }
    checkShape(child, depth + 1, faultAt);
  }
}
