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
    .flatMap((source) => /^.*node_modules\/(?:@[^/]+\/)?[^/.][^/]*/.exec(source) ?? []);
  return [...new Set(folders)].map((folder) => resolve(dist, folder));
}

function noticeOf(folder: string): string {
  if (!existsSync(folder)) return noticeOfInlined(folder);
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return [`${name} ${version} (${license})`, ...licenceTexts(folder)].join("\n\n");
}

/** A package that came already bundled inside another. An installed copy may have its licence. */
function noticeOfInlined(folder: string): string {
  const name = folder.replaceAll("\\", "/").replace(/^.*node_modules\//, "");
  const copy = join(projectRoot, "node_modules", name);
  const texts = existsSync(copy) ? licenceTexts(copy) : [];
  return [`${name}, as part of another package listed here`, ...texts].join("\n\n");
}

function licenceTexts(folder: string): string[] {
  return readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
}
