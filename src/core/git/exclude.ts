import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readTextIfPresent } from "../shared/files";

/** Makes every checkout ignore one path. With no slash at its end, the line also matches a link. */
export function excludePath(commonDir: string, relativePath: string): void {
  const file = join(commonDir, "info", "exclude");
  const line = `/${relativePath.replace(/[\\*?[ ]/g, "\\$&")}`;
  const text = readTextIfPresent(file) ?? "";
  if (text.split(/\r?\n/).includes(line)) return;
  mkdirSync(join(commonDir, "info"), { recursive: true });
  appendFileSync(file, `${text === "" || text.endsWith("\n") ? "" : "\n"}${line}\n`);
}
