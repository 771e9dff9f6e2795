import type { Repository } from "../repository";
import type { WorktreeRecord } from "../store";
import { recordByKey } from "./records";

export type PullSource = NonNullable<WorktreeRecord["pull_source"]>;

const REMEMBERED_TIPS = 20;

/** Null unless the worktree is a pull request itself, rather than work that started from one. */
export function pullSourceOf({
  pull_source,
  pull_request,
  base,
}: Pick<WorktreeRecord, "pull_source" | "pull_request" | "base">): PullSource | null {
  if (pull_source || !pull_request || !base) return pull_source;
  // Version 0.2.0 stored only the ref.
  return /^refs\/(pull|merge-requests)\/\d+\/head$/.test(base.ref)
    ? { remote: null, ref: base.ref, tips: [base.commit], pushed_to: null }
    : null;
}

/** The same number is another pull request on another remote, so there is no guessing among several. */
export async function remoteOfPull(repo: Repository, source: PullSource): Promise<string | null> {
  const remotes = await repo.git.lines(["remote"]);
  if (source.remote !== null && remotes.includes(source.remote)) return source.remote;
  return source.remote === null && remotes.length === 1 ? (remotes[0] ?? null) : null;
}

/** `tip` is a commit of the pull request that the worktree takes. */
export function notePullSource(
  repo: Repository,
  key: string,
  { tip, ...fields }: Partial<Pick<PullSource, "remote" | "pushed_to">> & { tip?: string },
): Promise<void> {
  return repo.store.transact(({ ledger }) => {
    const record = recordByKey(ledger, key);
    const source = pullSourceOf(record);
    if (!source) return;
    const tips = tip ? [...source.tips.filter((it) => it !== tip), tip] : source.tips;
    record.pull_source = { ...source, ...fields, tips: tips.slice(-REMEMBERED_TIPS) };
  });
}
