import { readlinkSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import pLimit from "p-limit";
import { excludePath, withoutIgnored, type Git } from "../git";
import type { PrimaryCheckout, Repository } from "../repository";
import { t } from "../shared";
import { canonical, exists, ifPresent, isInside, slashed } from "../system";
import { Destination } from "./destination";
import type { IncludedFile } from "./included";
import { ownerOf } from "./owner";

const PARALLEL_COPIES = 16;

interface Copying {
  top: string;
  /** Keeps one file's failure from stopping the others. */
  attempt(step: Promise<unknown>): Promise<unknown>;
  signal?: AbortSignal;
}

/** Returns what it copied, with the files that copied links lead to. */
export async function copyIncluded(
  repo: Repository,
  source: PrimaryCheckout,
  found: readonly IncludedFile[],
  copying: Copying,
): Promise<IncludedFile[]> {
  const { top, signal } = copying;
  const destination = new Destination(source.path, top);
  const copies: IncludedFile[] = [];
  const entries = new Set(found.map(({ entry }) => entry));
  const reachable = new Set([...entries].filter((entry) => destination.hasSubmoduleOf(entry)));
  const files = found.filter(({ entry }) => reachable.has(entry));

  const copy = async (file: IncludedFile): Promise<void> => {
    const { path, kind } = file;
    if (signal?.aborted) return;
    if (kind === "folder") destination.makeFolder(path);
    else if (kind === "file" ? await destination.copyFile(path) : copyLink(path)) copies.push(file);
  };
  const copyLink = (path: string): boolean =>
    destination.copyLink(path, portableLinkText(source.path, path));

  // `.env -> .env.development` is no use without the file that it leads to.
  const followLink = async ({ path }: IncludedFile): Promise<void> => {
    const target = linkTarget(source.path, path);
    const stats = ifPresent(() => statSync(target));
    const behind = slashed(relative(source.path, target));
    if (!stats || !isInside(source.path, target) || exists(join(top, behind))) return;
    const isIgnoredFile =
      stats.isFile() && (await withoutIgnored(source.git, [behind])).length === 0;
    if (isIgnoredFile && destination.hasSubmoduleOf(behind)) {
      const kind = canonical(target) === target ? "file" : "link";
      const file = { path: behind, kind, entry: behind, disposable: false } as const;
      await copy(file);
      if (copies.at(-1) === file && kind === "link") await followLink(file);
    }
    if (!exists(join(top, behind)))
      repo.warn(t('{0} is a link to {1}, which the worktree lacks. See "include".', path, behind));
  };

  await pLimit(PARALLEL_COPIES).map(files, (file) => copying.attempt(copy(file)));
  for (const link of copies.filter((it) => it.kind === "link" && !it.disposable))
    await copying.attempt(followLink(link));
  return copies;
}

/** A link that leads out of the main checkout keeps its target. One that stays inside, stays inside the copy. */
function portableLinkText(mainPath: string, path: string): string {
  const link = join(mainPath, path);
  const [text, target] = [readlinkSync(link), linkTarget(mainPath, path)];
  if (!isInside(mainPath, target)) return target;
  const leavesOnTheWay = isAbsolute(text) || join(dirname(path), text).startsWith("..");
  return leavesOnTheWay ? relative(dirname(link), target) || "." : text;
}

function linkTarget(mainPath: string, path: string): string {
  const link = join(mainPath, path);
  return resolve(dirname(link), readlinkSync(link));
}

/** On a branch that lacks the ignore rule, a copied secret would go into the next commit. */
export async function keepIgnored(
  repo: Repository,
  source: PrimaryCheckout,
  top: string,
  copies: readonly IncludedFile[],
): Promise<void> {
  const entries = new Set(copies.map(({ entry }) => entry));
  const owners = new Map([...entries].map((entry) => [entry, ownerOf(repo, top, entry)]));
  for (const { prefix, gitDir } of new Map(
    [...owners.values()].map((it) => [it.prefix, it]),
  ).values()) {
    const files = copies
      .filter(({ entry }) => owners.get(entry)?.prefix === prefix)
      .map(({ path, entry }) => ({
        path: path.slice(prefix.length),
        entry: entry.slice(prefix.length),
      }));
    const original = prefix ? source.git.inCheckout(join(source.path, prefix)) : source.git;
    for (const line of await findExposed(original, repo.git.inCheckout(join(top, prefix)), files))
      excludePath(gitDir, line);
  }
}

async function findExposed(
  source: Git,
  git: Git,
  files: readonly Pick<IncludedFile, "path" | "entry">[],
): Promise<Set<string>> {
  const doubtful = new Set(
    await withoutIgnored(git, [...new Set(files.map(({ entry }) => entry))]),
  );
  const paths = files.filter(({ entry }) => doubtful.has(entry)).map(({ path }) => path);
  const exposed = new Set(await withoutIgnored(git, paths));
  if (exposed.size === 0) return exposed;
  // A folder that only happens to hold nothing but ignored files must not become ignored itself.
  const incidental = new Set(await withoutIgnored(source, [...doubtful]));
  const lines = files
    .filter(({ path }) => exposed.has(path))
    .map(({ path, entry }) => (incidental.has(entry) ? path : entry));
  return new Set(lines);
}
