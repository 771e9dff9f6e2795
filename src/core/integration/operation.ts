import { join } from "node:path";
import * as z from "zod/mini";
import { clearLeftLocks, forkPoint, headLocks, refLocks, resolveCommit, statsOf } from "../git";
import { eventOf, recordByKey, taskOfWorktree, type Leftover, type WorktreeFacts } from "../model";
import type { Repository } from "../repository";
import { failed, now, shorten, t, toWtaskError, type Controls, type WtaskError } from "../shared";
import { checkoutsOf, takeBackFiles, withLandingLock } from "./landing";
import { deleteScratchCheckout, listScratchCheckouts, scratchNote } from "./scratch-checkout";

const intentSchema = z.object({
  /** Names the scratch checkout. */
  id: z.string().check(z.regex(/^\w+$/)),
  target: z.string(),
  strategy: z.string(),
  /** The worktree's commit that is being integrated. */
  head: z.optional(z.string()),
  /** Set once the result has passed, just before the target's files and branch move. */
  landing: z.nullable(
    z.object({
      from: z.string(),
      /** What the result was built on, which has the upstream's commits too. */
      onto: z.optional(z.string()),
      to: z.string(),
      at: z.number(),
      head: z.optional(z.string()),
    }),
  ),
});

/** The details of an `integrate` operation in the ledger. */
export type IntegrationIntent = z.infer<typeof intentSchema>;

/** Ends an interrupted integration: records it if the target has moved, and undoes it if not. */
export async function recoverIntegration(
  repo: Repository,
  { record }: WorktreeFacts,
): Promise<void> {
  if (record.operation?.kind !== "integrate") return;
  const intent = intentSchema.parse(record.operation.details);
  const { target, landing } = intent;
  // Even in the scratch checkout, git locks the shared refs to delete one of its own.
  if (!landing) await clearLeftLocks(repo, refLocks(repo.commonDir));
  const commit =
    landing && (await withLandingLock(repo, () => settleLanding(repo, target, landing)));
  const failure = commit ? null : failed("interrupted", t("The merge was interrupted."));
  await endOperation(repo, record.key, intent, { commit, failure });
}

/** Scratch checkouts that could not be deleted when their integration ended. */
export function findIntegrationLeftovers(repo: Repository): Leftover[] {
  // Listed first: an operation is in the ledger before its checkout is on the disk.
  const ids = listScratchCheckouts(repo);
  const inUse = new Set(
    repo.store.ledger().worktrees.map(({ operation }) => operation?.details.id),
  );
  return ids
    .filter((id) => !inUse.has(id))
    .map((id) => ({
      message: t("A merge left its temporary checkout behind."),
      path: scratchNote(repo, id),
      fix: () => deleteScratchCheckout(repo, id),
    }));
}

/** Each costs every later check a few calls of git. */
const REMEMBERED_LANDINGS = 10;
/** A hook's whole output can be part of the message. */
const REMEMBERED_CHARACTERS = 1000;

export async function endOperation(
  repo: Repository,
  key: string,
  { id, target, strategy, head, landing }: IntegrationIntent,
  { commit, failure }: { commit: string | null; failure: WtaskError | null },
  controls?: Controls,
): Promise<void> {
  await deleteScratchCheckout(repo, id, controls).catch((error: unknown) => {
    repo.warn(t("A temporary checkout could not be deleted: {0}", toWtaskError(error).message));
  });
  await repo.store.transact((tx) => {
    const record = recordByKey(tx.ledger, key);
    if (record.operation?.details.id !== id) return;
    record.operation = null;
    if (commit && landing?.head) {
      const landed = { head: landing.head, from: landing.onto ?? landing.from, to: commit };
      record.landings = [...record.landings, landed].slice(-REMEMBERED_LANDINGS);
    }
    if (!failure) record.integration_failure = null;
    else if (head && failure.code !== "cancelled") {
      const message = shorten(failure.message, REMEMBERED_CHARACTERS);
      record.integration_failure = { code: failure.code, message, target, head, at: now() };
    }
    const task = taskOfWorktree(tx.ledger, record);
    if (task && commit) {
      task.integration = { target, commit, strategy, at: now() };
      task.updated_at = now();
    }
    const event = { ...eventOf(record), target, strategy };
    if (failure) tx.emit("worktree.integrate.failed", { ...event, error: failure.message });
    else tx.emit("worktree.integrate.after", { ...event, commit });
  });
}

/** Returns the commit if it reached the target. */
async function settleLanding(
  repo: Repository,
  target: string,
  { from, to, at }: NonNullable<IntegrationIntent["landing"]>,
): Promise<string | null> {
  const gitDirs = (await checkoutsOf(repo, target)).flatMap(({ gitDir }) => gitDir ?? []);
  const locks = [
    ...gitDirs.flatMap((gitDir) => [join(gitDir, "index.lock"), ...headLocks(gitDir)]),
    ...refLocks(repo.commonDir, `refs/heads/${target}`),
  ];
  await clearLeftLocks(
    repo,
    locks.filter((lock) => mayBeOurs(lock, at)),
  );

  const tip = await resolveCommit(repo.git, `refs/heads/${target}`);
  // Git may have collected a result that never landed.
  if (!tip || !(await resolveCommit(repo.git, to))) return null;
  if ((await forkPoint(repo.git, to, [tip])) === to) return to;
  await takeBackFiles(repo, { target, from, to });
  return null;
}

const LANDING_SECONDS = 10;

/**
 * A lock from before the landing is somebody else's. So is a later index that is already written:
 * `git commit` holds one while its editor is open, and may run in a container that we cannot see into.
 */
function mayBeOurs(lock: string, landingAt: number): boolean {
  const stats = statsOf(lock);
  if (!stats) return false;
  const age = stats.mtimeMs / 1000 - landingAt;
  return age > -1 && (age < LANDING_SECONDS || stats.size === 0 || !lock.endsWith("index.lock"));
}
