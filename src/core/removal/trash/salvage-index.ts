import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../git";
import { t } from "../../shared";
import { nulTerminated, rawFields, toText, type RawPath } from "../../system";

/**
 * Moves an index to a rewritten commit, and keeps what was staged. Without the old commit, that is
 * whatever differs and is still there. Returns what was lost.
 */
export async function moveIndex(git: Git, from: string | null, to: string): Promise<string[]> {
  const tree = await fields(git, "ls-tree", "-r", "-z", "--full-tree", to);
  if (!from) await expandSparseFolders(git, tree);
  const differing = async (commit: string): Promise<Set<RawPath>> =>
    new Set(await fields(git, "diff-index", "--cached", "--name-only", "-z", commit, "--"));
  const [paths, staged] = [await differing(to), from ? await differing(from) : null];
  const differs = (line: RawPath): boolean => paths.has(pathOf(line));

  const old = (await fields(git, "ls-files", "--stage", "-z")).filter(differs);
  const blobs = old.filter((line) => !line.startsWith("160000"));
  const kinds = await git.lines(["cat-file", "--batch-check=%(objecttype)"], {
    input: blobs.map((line) => `${line.split(" ")[1] ?? ""}\n`).join(""),
  });
  const gone = new Set(blobs.filter((_, index) => kinds[index] !== "blob").map(pathOf));
  const stays = (line: RawPath): boolean =>
    !gone.has(pathOf(line)) && (staged?.has(pathOf(line)) ?? true);

  // Entering even an unchanged path anew makes the index forget the old trees above it.
  const cleared = [...paths].map((path) => `0 ${"0".repeat(to.length)}\t${path}`);
  const rewritten = tree.filter((line) => differs(line) && !stays(line));
  await updateIndex(git, "--index-info", [...cleared, ...old.filter(stays), ...rewritten]);
  await git.run(["update-index", "--clear-resolve-undo"]);
  return [...gone]
    .filter((path) => staged?.has(path))
    .map((path) => t("The staged version of {0} is gone.", toText(path)));
}

/** A sparse index has a tree for each folder that is left out, and those may be gone. */
async function expandSparseFolders(git: Git, tree: RawPath[]): Promise<void> {
  const entries = await fields(git, "ls-files", "--sparse", "--stage", "-z");
  const isFolder = (line: RawPath): boolean => line.endsWith("/");
  const folders = entries.filter(isFolder).map(pathOf);
  if (folders.length === 0) return;
  const leftOut = tree.filter((line) => folders.some((it) => pathOf(line).startsWith(it)));
  const draft = join(git.cwd, "wtask-index");
  rmSync(draft, { force: true });
  const inDraft = git.withEnv({ GIT_INDEX_FILE: draft });
  await updateIndex(inDraft, "--index-info", [
    ...entries.filter((it) => !isFolder(it)),
    ...leftOut,
  ]);
  await updateIndex(inDraft, "--skip-worktree", leftOut.map(pathOf));
  renameSync(draft, join(git.cwd, "index"));
}

async function updateIndex(
  git: Git,
  option: "--index-info" | "--skip-worktree",
  lines: RawPath[],
): Promise<void> {
  const options = option === "--index-info" ? [option] : [option, "--stdin"];
  await git.run(["-c", "index.sparse=false", "update-index", "-z", ...options], {
    input: nulTerminated(lines),
  });
}

async function fields(git: Git, ...args: string[]): Promise<RawPath[]> {
  return rawFields((await git.run(args)).stdout);
}

function pathOf(line: RawPath): RawPath {
  return line.slice(line.indexOf("\t") + 1);
}
