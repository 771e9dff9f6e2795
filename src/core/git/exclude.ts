import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readTextIfPresent } from "../system";

/** Makes every checkout ignore one path. With no slash at its end, the line also matches a link. */
export function excludePath(commonDir: string, relativePath: string): void {
  const file = join(commonDir, "info", "exclude");
  // A line break has no escape, and would start a second rule. A class stands in for it.
  const escaped = relativePath.replace(/[\\*?[ ]/g, "\\$&");
  const line = `/${escaped.replaceAll("\n", "[[:space:]]").replaceAll("\r", "[\r]")}`;
  const text = readTextIfPresent(file) ?? "";
  if (text.split(/\r?\n/).includes(line)) return;
  mkdirSync(join(commonDir, "info"), { recursive: true });
  appendFileSync(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${line}\n`);
}
