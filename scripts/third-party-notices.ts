import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { projectRoot } from "./project";

const dist = join(projectRoot, "dist");

/** Writes the licence of each package in the bundles to dist/ThirdPartyNotices.txt. */
export function writeThirdPartyNotices(): void {
  const notices = new Set(bundledPackages().map(noticeOf));
  writeFileSync(
    join(dist, "ThirdPartyNotices.txt"),
    ["Worktree Tasks includes the following packages.", ...[...notices].sort()].join(
      `\n\n${"-".repeat(80)}\n\n`,
    ) + "\n",
  );
}

/** The source maps say which files really went into the bundles. */
function bundledPackages(): string[] {
  const folders = readdirSync(dist)
    .filter((name) => name.endsWith(".js.map"))
    .flatMap((name): string[] => JSON.parse(readFileSync(join(dist, name), "utf8")).sources)
    .flatMap((source) => /^.*node_modules\/(?:@[^/]+\/)?[^/.][^/]*/.exec(source) ?? [])
    // A part of the MCP SDK itself, which is never published apart from it.
    .filter((folder) => !folder.endsWith("/@modelcontextprotocol/core-internal"));
  return [...new Set(folders)].map((folder) => resolve(dist, folder));
}

function noticeOf(folder: string): string {
  const [title, texts] = existsSync(folder)
    ? [titleOf(folder), licenceTexts(folder)]
    : describeInlined(folder);
  if (texts.length === 0) throw new Error(`No licence text was found for ${title}.`);
  return [title, ...texts].join("\n\n");
}

function titleOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return `${name} ${version} (${license})`;
}

/** It came bundled inside another package. Its licence is in an installed copy, or else kept here. */
function describeInlined(folder: string): [title: string, texts: string[]] {
  const name = folder.replaceAll("\\", "/").replace(/^.*node_modules\//, "");
  const title = `${name}, as part of another package listed here`;
  const copy = join(projectRoot, "node_modules", name);
  if (existsSync(copy)) return [title, licenceTexts(copy)];
  const kept = join(projectRoot, "scripts", "inlined-licences", `${name}.txt`);
  return [title, existsSync(kept) ? [readFileSync(kept, "utf8").trim()] : []];
}

function licenceTexts(folder: string): string[] {
  return readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
}
