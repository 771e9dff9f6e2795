import { copyFileSync, createWriteStream, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Git } from "../../git";
import type { Repository } from "../../repository";
import { bytesOf, exists, toRaw, walkFolders } from "../../system";
import { OWN_REFS } from "../verdict/git-state";
import type { Entry, Manifest } from "./entry";

/**
 * Pins the tip, and packs all else that only this worktree reaches into the entry.
 * A ref for those would let `git push --mirror` publish a staged secret.
 */
export async function preserveObjects(
  repo: Repository,
  entry: Entry,
  { git_dir, head, branch }: Manifest,
): Promise<void> {
  const pinning = head && repo.git.run(["update-ref", entry.pin, head]);
  const packing = git_dir && pack(repo.git.inGitDir(git_dir), entry, head, branch?.commit);
  const outcomes = await Promise.allSettled([pinning, packing].map(async (step) => step));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

/** Safe to repeat. */
export async function returnObjects(repo: Repository, entry: Entry): Promise<void> {
  if (!exists(entry.pack)) return;
  const folder = join(repo.commonDir, "objects", "pack");
  const [draft, pack] = [join(folder, `tmp_${entry.id}`), join(folder, `pack-${entry.id}.pack`)];
  copyFileSync(entry.pack, draft);
  renameSync(draft, pack);
  await repo.git.run(["index-pack", pack], { timeoutMs: null });
}

async function pack(
  inGitDir: Git,
  entry: Entry,
  head: string | null,
  branchTip: string | null | undefined,
): Promise<void> {
  const git = inGitDir.withEnv({ GIT_NO_REPLACE_OBJECTS: "1" });
  const [staged, resolved, named, inReftable] = await Promise.all([
    hasStagedChanges(git, head),
    git.text(["ls-files", "--resolve-undo"]),
    findNamedObjects(git.cwd),
    exists(join(git.cwd, "reftable")) ? listReftableObjects(git, head) : [],
  ]);
  const roots = new Set([...named, ...inReftable, ...(resolved.match(OBJECT_ID) ?? [])]);
  if (branchTip) roots.add(branchTip);
  if (head) roots.delete(head);
  if (roots.size === 0 && !staged) return;

  const pinned = head ? [`^${head}`, ...(staged ? [`^${head}^{tree}`] : [])] : [];
  const { stdout: objects } = await git.run(
    [
      ...["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing"],
      ...["--single-worktree", ...(staged ? ["--indexed-objects"] : []), "--stdin"],
    ],
    { input: [...roots, ...pinned].map((line) => `${line}\n`).join("") },
  );
  if (objects.length === 0) return;
  await git.run(["pack-objects", "--quiet", "--stdout", "--window=0"], {
    input: objects,
    consume: (pack) => pipeline(pack, createWriteStream(entry.pack, { mode: 0o600, flush: true })),
  });
}

async function hasStagedChanges(git: Git, head: string | null): Promise<boolean> {
  if (!head) return true;
  const args = ["diff-index", "--cached", "--quiet", "--ignore-submodules=none", head, "--"];
  return (await git.run(args, { expect: [0, 1] })).exitCode === 1;
}

const OBJECT_ID = /\b(?!0{40})(?:[0-9a-f]{64}|[0-9a-f]{40})\b/g;
const TODO_STEP = /(?<=^[a-z]+ (?:-[cC] )?)[0-9a-f]{4,}\b/gm;
/** These hold no state that names objects, or, like FETCH_HEAD, none that git itself protects. */
const PASSED_OVER = /^(index(\.lock)?|sharedindex\..*|FETCH_HEAD|modules|reftable|lfs|wtask-.*)$/;

/** Reflogs, own refs, and the state of every kind of paused command name their objects as text. */
async function findNamedObjects(gitDir: string): Promise<string[]> {
  const top = toRaw(gitDir);
  const found: string[][] = [];
  for await (const listing of walkFolders(top)) {
    const counts = (name: string): boolean => listing.folder !== top || !PASSED_OVER.test(name);
    listing.subfolders = listing.subfolders.filter(counts);
    for (const { name } of listing.files.filter((file) => file.isFile() && counts(file.name))) {
      const text = readFileSync(bytesOf(`${listing.folder}/${name}`), "latin1");
      found.push(text.match(OBJECT_ID) ?? []);
      if (/todo|^done$/.test(name)) found.push(text.match(TODO_STEP) ?? []);
    }
  }
  return found.flat();
}

export const STATE_REFS = [
  ...["ORIG_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "BISECT_HEAD"],
  ...["AUTO_MERGE", "MERGE_AUTOSTASH", "BISECT_EXPECTED_REV", "NOTES_MERGE_PARTIAL"],
];

async function listReftableObjects(git: Git, head: string | null): Promise<string[]> {
  const [own, reflog] = await Promise.all([
    git.lines(["for-each-ref", "--format=%(objectname)", ...OWN_REFS]),
    head ? git.lines(["rev-list", "--walk-reflogs", "HEAD", "--"]) : [],
  ]);
  return [...own, ...reflog, ...STATE_REFS];
}
