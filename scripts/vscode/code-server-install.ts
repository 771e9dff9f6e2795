import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import which from "which";
import { messageOf } from "../project";
import { cachedFolder } from "../user-cache";

const version = "4.114.0";

/** code-server's own launcher takes the Node on PATH, where no extension may start. */
export interface CodeServerInstall {
  node: string;
  entry: string;
}

/** The install that WTASK_CODE_SERVER names, else a cached one, fetched on first use. */
export async function getCodeServer(): Promise<CodeServerInstall> {
  const folder =
    process.env.WTASK_CODE_SERVER || (await cachedFolder(`code-server-${version}`, install));
  const condaLayout = { node: "bin/node", entry: "share/code-server/out/node/entry.js" };
  const releaseLayout = { node: "lib/node", entry: "out/node/entry.js" };
  const found = [condaLayout, releaseLayout]
    .map(({ node, entry }) => ({ node: join(folder, node), entry: join(folder, entry) }))
    .find(({ node, entry }) => existsSync(node) && existsSync(entry));
  if (!found) {
    throw new Error(`${folder} is neither a code-server release nor a conda environment with one.`);
  }
  return found;
}

async function install(folder: string): Promise<void> {
  if (process.platform === "win32") {
    throw new Error("This needs code-server, which has no Windows build. Run it in WSL.");
  }
  console.error(`Fetching code-server ${version}. This happens once.`);
  const failures: string[] = [];
  for (const [source, fetchInto] of [
    ["conda-forge", installFromCondaForge],
    [releaseUrl(), unpackRelease],
  ] as const) {
    try {
      return await fetchInto(folder);
    } catch (error) {
      failures.push(`  ${source}: ${messageOf(error)}`);
    }
  }
  throw new Error(
    `Could not get code-server ${version}.\n${failures.join("\n")}\n` +
      "Unpack a release of it, and set WTASK_CODE_SERVER to that folder.",
  );
}

async function installFromCondaForge(folder: string): Promise<void> {
  const micromamba = await which("micromamba");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  execFileSync(
    micromamba,
    ["create", "--yes", "--quiet", "--prefix", folder, ...channel, `code-server=${version}`],
    { stdio: "pipe" },
  );
}

async function unpackRelease(folder: string): Promise<void> {
  const response = await fetch(releaseUrl());
  if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
  const archive = `${folder}.tar.gz`;
  await writeFile(archive, response.body);
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-xzf", archive, "-C", folder, "--strip-components=1"], { stdio: "pipe" });
}

function releaseUrl(): string {
  const system = process.platform === "darwin" ? "macos" : "linux";
  const processor = process.arch === "x64" ? "amd64" : process.arch;
  return `https://github.com/coder/code-server/releases/download/v${version}/code-server-${version}-${system}-${processor}.tar.gz`;
}
