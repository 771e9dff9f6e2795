import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { projectRoot } from "./project";

export const chineseBundle = "l10n/bundle.l10n.zh-cn.json";

export interface Messages {
  /** Each template of a `t()` call, with the place of its first use. */
  templates: Map<string, string>;
  /** Places where the template is computed, so that no translation can be looked up. */
  computed: string[];
}

export function extractMessages(): Messages {
  const messages: Messages = { templates: new Map(), computed: [] };
  const files = readdirSync(path.join(projectRoot, "src"), { recursive: true, encoding: "utf8" });
  for (const file of files.filter((name) => name.endsWith(".ts")).sort()) {
    collectMessages(path.join("src", file), messages);
  }
  return messages;
}

export function readTexts(file: string): Record<string, string> {
  return JSON.parse(readFileSync(path.join(projectRoot, file), "utf8")) as Record<string, string>;
}

export function compareKeys(
  wanted: string[],
  translations: Record<string, string>,
): { missing: string[]; unused: string[] } {
  const known = new Set(wanted);
  return {
    missing: wanted.filter((key) => !translations[key]),
    unused: Object.keys(translations).filter((key) => !known.has(key)),
  };
}

function collectMessages(file: string, { templates, computed }: Messages): void {
  const text = readFileSync(path.join(projectRoot, file), "utf8");
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const visit = (node: ts.Node): void => {
    if (
      ts.isCallExpression(node) &&
      ts.isIdentifier(node.expression) &&
      node.expression.text === "t"
    ) {
      const { line } = source.getLineAndCharacterOfPosition(node.getStart(source));
      const place = `${file}:${String(line + 1)}`;
      const [template] = node.arguments;
      if (!template || !ts.isStringLiteralLike(template)) computed.push(place);
      else if (!templates.has(template.text)) templates.set(template.text, place);
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
}

function reportGaps(): void {
  const { templates, computed } = extractMessages();
  const { missing, unused } = compareKeys([...templates.keys()], readTexts(chineseBundle));
  const gaps = [
    ...computed.map((place) => `not a literal: ${place}`),
    ...missing.map((text) => `missing: ${JSON.stringify(text)} ${String(templates.get(text))}`),
    ...unused.map((text) => `unused: ${JSON.stringify(text)}`),
  ];
  console.log(gaps.join("\n") || `All ${String(templates.size)} texts are translated.`);
  if (gaps.length > 0) process.exitCode = 1;
}

if (require.main === module) reportGaps();
