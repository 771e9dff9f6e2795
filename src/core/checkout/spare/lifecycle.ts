import { mkdirSync, statfsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hideRoot, readConfig, worktreeRoot, type Config } from "../../config";
import { resolveCommit } from "../../git";
import { defaultBranch, readTargetRefs } from "../../model";
import type { Repository } from "../../repository";
import { formatBytes, invalid, now, refused, t, type Controls } from "../../shared";
import { ensureFolder, exists, thisProcess, uniqueKey } from "../../system";
import { fillSpare, isAsSealed, listContent } from "./fill";
import { wasSlow } from "./fresh-index";
import {
  abandon,
  changeSpareState,
  deleteAbandoned,
  isHeld,
  readSpareState,
  type Spare,
} from "./state";

export interface CheckoutStatus {
  mode: Config["spare"];
  state: "none" | "preparing" | "ready";
  path: string | null;
  commit: string | null;
  files: number | null;
  /** Its disk use, worked out from the files' sizes. */
  bytes: number | null;
  since: number | null;
}

/** In the background, leave room for a few worktrees and for everything else. */
const RESERVED_CHECKOUTS = 4;
const RESERVED_BYTES = 2 ** 30;

export function checkoutStatus(repo: Repository): CheckoutStatus {
  const { spares } = readSpareState(repo);
  const spare = spares.find(isReady) ?? spares.find(isHeld);
  return {
    mode: readConfig(repo).spare,
    state: spare ? (spare.seal ? "ready" : "preparing") : "none",
    path: spare?.folder ?? null,
    commit: spare?.seal?.commit ?? null,
    files: spare?.seal?.files ?? null,
    bytes: spare?.seal?.bytes ?? null,
    since: spare?.since ?? null,
  };
}

/** Returns once a spare of the usual base is ready. */
export async function prepareCheckout(
  repo: Repository,
  controls: Controls = {},
): Promise<CheckoutStatus> {
  const config = readConfig(repo);
  if (config.spare === "never") {
    throw refused("spare_disabled", t('The configuration sets "spare" to "never".'));
  }
  const commit = await likelyBase(repo, config);
  await waitForOthers(repo, controls);
  await dropWhere(repo, (spare) => !isHeld(spare) && !isFor(spare, commit));
  while (checkoutStatus(repo).state !== "ready") {
    await build(repo, { config, commit, byHand: true }, controls);
    await waitForOthers(repo, controls);
  }
  return checkoutStatus(repo);
}

/** With `auto`, none is made again until a checkout is slow. */
export async function dropCheckout(
  repo: Repository,
  controls: Controls = {},
): Promise<CheckoutStatus> {
  const { needed_at, spares } = readSpareState(repo);
  if (needed_at === null && spares.length === 0) return checkoutStatus(repo);
  const forgetNeed = (): Promise<null> => changeSpareState(repo, (it) => (it.needed_at = null));
  await forgetNeed();
  await waitForOthers(repo, controls);
  await forgetNeed();
  await dropWhere(repo, (spare) => !isHeld(spare));
  return checkoutStatus(repo);
}

/** Makes a spare unless there is one, or another process is making it. */
export async function refill(repo: Repository): Promise<void> {
  const config = readConfig(repo);
  const commit = await likelyBase(repo, config);
  await build(repo, { config, commit, byHand: false }, {});
}

export async function dropWhere(
  repo: Repository,
  isChosen: (spare: Spare) => boolean,
): Promise<void> {
  await changeSpareState(repo, (state) => abandon(state, isChosen));
  await deleteAbandoned(repo);
}

export function isReady({ seal, folder }: Spare): boolean {
  return seal !== null && exists(folder);
}

async function build(
  repo: Repository,
  plan: { config: Config; commit: string; byHand: boolean },
  { signal, onProgress }: Controls,
): Promise<void> {
  const root = worktreeRoot(repo, plan.config);
  const folder = join(root, ".wtask", `spare-${uniqueKey()}`);
  const isOurs = await changeSpareState(repo, ({ spares }) => {
    if (spares.some((spare) => isReady(spare) || isHeld(spare))) return false;
    spares.push({ folder, holder: thisProcess(), seal: null, since: now() });
    return true;
  });
  if (!isOurs) return;
  try {
    onProgress?.(t("Preparing a checkout for the next worktree…"));
    hideRoot(repo, root);
    mkdirSync(root, { recursive: true });
    ensureFolder(dirname(folder));
    const content = await listContent(repo, plan.commit);
    requireRoom(root, content.bytes, !plan.byHand && plan.config.spare === "auto");
    const { seal, checkoutMs } = await fillSpare(repo, folder, content, signal);
    await changeSpareState(repo, (state) => {
      const spare = state.spares.find((it) => it.folder === folder && it.holder);
      if (spare) Object.assign(spare, { seal, holder: null, since: now() });
      if (plan.byHand && wasSlow(join(folder, "index"), checkoutMs)) state.needed_at = now();
      state.failed_at = null;
    });
  } catch (error) {
    await dropWhere(repo, (spare) => spare.folder === folder);
    throw error;
  }
}

/** Any commit will do, but the nearer it is to the next worktree's base, the less is left to write. */
async function likelyBase(repo: Repository, { base }: Config): Promise<string> {
  let commit: string | null | undefined;
  if (base === "fresh") {
    const refs = await readTargetRefs(repo, [await defaultBranch(repo)]);
    commit = [...refs.values()][0]?.find(({ name }) => name.startsWith("refs/remotes/"))?.commit;
  } else if (base !== "head") commit = await resolveCommit(repo.git, base);
  commit ??= await resolveCommit(repo.git, "HEAD");
  if (!commit) throw invalid("no_commit", t("The repository has no commit yet."));
  return commit;
}

function isFor(spare: Spare, commit: string): boolean {
  return spare.seal?.commit === commit && isAsSealed(spare.folder, spare.seal);
}

export function requireRoom(folder: string, size: number, keepsReserve: boolean): void {
  const bytes = keepsReserve ? size * RESERVED_CHECKOUTS + RESERVED_BYTES : size;
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize >= bytes) return;
  throw refused(
    "no_room",
    t(
      "{0} must be free in {1}, and {2} is.",
      formatBytes(bytes),
      folder,
      formatBytes(bavail * bsize),
    ),
  );
}

async function waitForOthers(repo: Repository, { signal }: Controls): Promise<void> {
  while (readSpareState(repo).spares.some(isHeld)) await sleep(100, undefined, { signal });
}
