import { readdirSync, readFileSync, writeFileSync } from "node:fs";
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
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}
