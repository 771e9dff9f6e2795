import { lstatSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parallelCheckout, readGitSettings, type Git } from "../../git";
import type { Repository } from "../../repository";
import { refused, t } from "../../shared";
import { exists } from "../../system";
import { conditionsOf, readReplacements } from "./conditions";
import { untilIndexCanSettle } from "./fresh-index";
import type { Seal } from "./state";

// File names are handled as Latin-1, which keeps every byte of a name that is not UTF-8.

/** The spare's index stands alone, and making it runs none of the user's programs. */
const DETACHED = [
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.fsmonitor=false",
  `core.hooksPath=${devNull}`,
].flatMap((setting) => ["-c", setting]);

/** Whatever the user's settings, a file that was touched in any way counts as changed. */
export const STRICT_TIMES = ["-c", "core.trustCtime=true", "-c", "core.checkStat=default"];

const BLOCK_BYTES = 4096;
const LONGEST_TICK_MS = 2000;

export interface TreeContent {
  commit: string;
  files: string[];
  folders: string[];
  /** On a disk with the usual block size. */
  bytes: number;
}

export async function listContent(repo: Repository, commit: string): Promise<TreeContent> {
  const { stdout } = await offline(repo).run(["ls-tree", "-r", "-t", "-l", "-z", commit]);
  const content: TreeContent = { commit, files: [], folders: [], bytes: 0 };
  for (const entry of split(stdout)) {
    const tab = entry.indexOf("\t");
    const [, type, , size] = entry.slice(0, tab).split(/ +/);
    if (type !== "tree") content.files.push(entry.slice(tab + 1));
    if (type !== "blob") content.folders.push(entry.slice(tab + 1));
    content.bytes += Math.ceil((Number(size) || 1) / BLOCK_BYTES) * BLOCK_BYTES;
  }
  return content;
}

/**
 * Checks a commit out into `folder` with an index of its own, and registers nothing with git.
 * Files that go through a filter are left out: what a filter writes may depend on the worktree,
 * the user's variables or a key, so they are written when the spare is taken.
 */
export async function fillSpare(
  repo: Repository,
  folder: string,
  content: TreeContent,
  signal?: AbortSignal,
): Promise<{ seal: Seal; checkoutMs: number }> {
  const top = join(folder, "files");
  mkdirSync(top, { recursive: true });
  writeFileSync(join(folder, "owner"), repo.commonDir);
  const git = gitInSpare(repo, folder);
  const run = async (args: string[], paths: string[] = []): Promise<Buffer> => {
    const input = Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
    return (await git.run([...DETACHED, ...args], { input, signal, timeoutMs: null })).stdout;
  };
  const settings = await readGitSettings(repo, git);
  const conditions = conditionsOf(repo, settings, await readReplacements(repo));
  if (conditions === null) throw unpredictable();

  const started = performance.now();
  await run(["read-tree", "--no-recurse-submodules", content.commit]);
  const answers = split(
    await run(["check-attr", "--cached", "-z", "--stdin", "filter"], content.files),
  );
  const unfiltered = content.files.filter((_, index) =>
    /^(unspecified|unset)$/.test(answers[index * 3 + 2] ?? ""),
  );
  await run(
    [...parallelCheckout(settings), "checkout-index", "-u", "-f", "-z", "--stdin"],
    unfiltered,
  );
  const checkoutMs = performance.now() - started;

  await sleep(untilIndexCanSettle(join(folder, "index")), undefined, { signal });
  await run(["update-index", "-q", "--ignore-missing", "--refresh", "--force-write-index"]);
  const latest = await Promise.all([readGitSettings(repo, git), readReplacements(repo)]);
  if (conditionsOf(repo, ...latest) !== conditions) throw unpredictable();
  writeFileSync(join(folder, "folders"), content.folders.join("\0"), "latin1");
  const { commit, bytes, files } = content;
  const changed_ms = lastChange(folder);
  await untilDiskClockPasses(changed_ms, join(folder, "owner"));
  const whole = unfiltered.length === files.length;
  return {
    seal: { commit, conditions, changed_ms, whole, files: files.length, bytes },
    checkoutMs,
  };
}

/** Whether every file is still as it was written. Unlike `reset`, this looks on all cores. */
export async function hasUntouchedFiles(repo: Repository, folder: string): Promise<boolean> {
  const args = [...DETACHED, ...STRICT_TIMES, "diff-files", "--quiet", "--ignore-submodules=all"];
  return gitInSpare(repo, folder)
    .run(args)
    .then(
      () => true,
      () => false,
    );
}

export function isAsSealed(folder: string, seal: Seal): boolean {
  try {
    return exists(join(folder, "files")) && lastChange(folder) === seal.changed_ms;
  } catch {
    return false;
  }
}

/** Git notices a changed file by itself. One that was added shows in its folder's change time. */
function lastChange(folder: string): number {
  const top = Buffer.from(join(folder, "files/")).toString("latin1");
  let latest = Math.max(...["index", "folders"].map((it) => lstatSync(join(folder, it)).ctimeMs));
  for (const name of ["", ...readFileSync(join(folder, "folders"), "latin1").split("\0")]) {
    const stats = lstatSync(Buffer.from(top + name, "latin1"), { throwIfNoEntry: false });
    latest = Math.max(latest, stats?.ctimeMs ?? 0);
  }
  return latest;
}

/** A disk's clock moves in ticks, and a change within the seal's own tick would not show. */
async function untilDiskClockPasses(timeMs: number, probe: string): Promise<void> {
  const deadline = Date.now() + LONGEST_TICK_MS;
  do {
    await sleep(5);
    utimesSync(probe, new Date(), new Date());
  } while (lstatSync(probe).ctimeMs <= timeMs && Date.now() < deadline);
}

function gitInSpare(repo: Repository, folder: string): Git {
  const top = join(folder, "files");
  return repo.git.inGitDir(top).withEnv({
    GIT_DIR: repo.commonDir,
    GIT_WORK_TREE: top,
    GIT_INDEX_FILE: join(folder, "index"),
    GIT_ALLOW_PROTOCOL: "",
  });
}

/** A partial clone would otherwise fetch what is missing, unasked and one object at a time. */
function offline(repo: Repository): Git {
  return repo.git.inGitDir(repo.commonDir).withEnv({ GIT_ALLOW_PROTOCOL: "" });
}

function split(output: Buffer): string[] {
  return output.toString("latin1").split("\0").slice(0, -1);
}

function unpredictable(): Error {
  return refused(
    "spare_unpredictable",
    t("With this repository's git settings, a checkout made ahead could differ from a new one."),
  );
}
