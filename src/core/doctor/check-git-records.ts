import { rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listDeleted } from "../branches";
import {
  clearLeftLocks,
  explainLock,
  listRegistrations,
  locksIn,
  refLocks,
  type Registration,
} from "../git";
import { readKey, type Diagnosis } from "../model";
import type { Repository } from "../repository";
import { t } from "../shared";
import { exists, ifPresent, listIfPresent, readTextIfPresent } from "../system";

/** Another tool's `git worktree add` passes through the same states, but only for a moment. */
const SETTLE_MS = 500;
const STALE_LOCK_MS = 600_000;
const GIT_LOCKS = ["index.lock", "HEAD.lock", "config.lock", "packed-refs.lock"];
/** All that `git worktree add` writes before a record can hold anybody's work. */
const FIRST_FILES = ["locked", "gitdir", "commondir", "HEAD"];

/** Starts no git, which one such record can stop from listing any worktree. */
export async function checkGitRecords(repo: Repository): Promise<Diagnosis[]> {
  const find = (): Diagnosis[] =>
    listRegistrations(repo.commonDir).flatMap((record) => checkRecord(repo, record) ?? []);
  if (find().length === 0) return [];
  await sleep(SETTLE_MS);
  return find();
}

/** Outside any recorded operation, our git changes refs of our own and the branches that we delete. */
export async function checkOwnRefLocks(repo: Repository): Promise<Diagnosis[]> {
  const refs = join(repo.commonDir, "refs");
  const ours = join(refs, "wtask");
  const found = [
    ...locksIn(refs).filter((lock) => basename(lock).startsWith("wtask-")),
    ...listIfPresent(ours).flatMap((kind) => locksIn(join(ours, kind))),
    ...new Set(
      listDeleted(repo).map(({ branch }) =>
        join(repo.commonDir, "refs", "heads", `${branch}.lock`),
      ),
    ),
  ].filter(exists);
  if (found.length > 0) await sleep(SETTLE_MS);
  return found.filter(exists).map((path) => ({
    code: "git_lock_left",
    message: explainLock(path),
    path,
    fix: () => clearLeftLocks(repo, [path, ...refLocks(repo.commonDir)]),
  }));
}

/** No interrupted operation of ours accounts for these, so they are never deleted for the user. */
export function checkGitLocks({ commonDir }: Repository): Diagnosis[] {
  return [commonDir, ...listRegistrations(commonDir).map(({ gitDir }) => gitDir)]
    .flatMap((gitDir) => GIT_LOCKS.map((name) => join(gitDir, name)))
    .concat(locksIn(join(commonDir, "reftable")))
    .filter((path) => Date.now() - (ifPresent(() => statSync(path).mtimeMs) ?? NaN) > STALE_LOCK_MS)
    .map((path) => ({
      code: "git_lock_left",
      message: explainLock(path),
      path,
    }));
}

function checkRecord(repo: Repository, { gitDir, path }: Registration): Diagnosis | null {
  if (!ifPresent(() => statSync(gitDir))?.isDirectory()) return null;
  const has = (name: string): boolean => Boolean(readTextIfPresent(join(gitDir, name))?.trim());
  if (path && has("commondir") && has("HEAD")) return null;
  const code = "half_written_record";
  const message = t('Git\'s record of the worktree "{0}" is half written.', basename(gitDir));
  const finding = (fix: () => void): Diagnosis => ({
    code,
    message,
    path: gitDir,
    fix: () => repo.store.locked(fix),
  });

  const holdsNothing = (): boolean =>
    listIfPresent(gitDir).every((name) => FIRST_FILES.includes(name)) &&
    (!path || listIfPresent(path).every((name) => name === ".git"));
  if (holdsNothing()) {
    return finding(() => {
      if (!holdsNothing()) return;
      if (path) rmSync(join(path, ".git"), { force: true });
      rmSync(gitDir, { recursive: true });
    });
  }
  if (!has("commondir")) return finding(() => writeFileSync(join(gitDir, "commondir"), "../..\n"));

  const key = readKey(gitDir);
  const known = repo.store.ledgerFile.read().ledger.worktrees.find((it) => it.key === key);
  // The ledger's own worktree is reported, and mended, as interrupted or disconnected.
  if (known?.operation || (known && has("HEAD") && exists(known.path))) return null;
  if (!has("HEAD") && known?.branch) {
    const head = `ref: refs/heads/${known.branch}\n`;
    return finding(() => writeFileSync(join(gitDir, "HEAD"), head));
  }
  return { code, message, path: gitDir, hint: "If its folder exists: git worktree repair PATH" };
}
