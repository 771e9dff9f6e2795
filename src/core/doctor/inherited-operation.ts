import { basename, dirname, join, relative, resolve } from "node:path";
import { releaseRecord } from "../git";
import { recordByKey, type WorktreeFacts } from "../model";
import { isOwnPlace } from "../removal";
import type { Repository } from "../repository";
import { isKeptByAnother } from "../store";
import { exists } from "../system";

/** The others take their folders from git's records, which still name the former place. */
const KINDS_THAT_FOLLOW = ["remove", "restore", "move"];

/**
 * Points an interrupted operation at the folders that came along with a moved or copied repository.
 * A copy forgets one that would act on the original's. Null then, as nothing is left to recover.
 */
export async function inheritOperation(
  repo: Repository,
  facts: WorktreeFacts,
): Promise<WorktreeFacts | null> {
  const { commonDir } = repo;
  const { key } = facts.record;
  const former = facts.record.operation?.repository;
  if (!former || former === commonDir) return facts;
  const isCopy = isKeptByAnother(commonDir, former, (it) => it.key === key);
  const follow = (path: string): string => {
    const here = resolve(commonDir, relative(former, path));
    const cameAlong = exists(dirname(here)) && (isCopy || !exists(dirname(path)));
    return cameAlong && isOwnPlace(repo, dirname(here)) ? here : path;
  };

  return repo.store.transact(({ ledger }) => {
    const record = recordByKey(ledger, key);
    const { operation } = record;
    if (operation?.repository !== former) return null;
    const { kind, details } = operation;
    const { git_dir, to, was } = details;
    const folders = typeof to === "string" ? [record.path, to] : [record.path];
    const allCame = folders.every((it) => follow(it) !== it);
    if (KINDS_THAT_FOLLOW.includes(kind) ? isCopy && !allCame : isCopy || allCame) {
      if (facts.gitDir) releaseRecord(facts.gitDir);
      if (kind === "restore") Object.assign(record, was, { status: "removed" });
      record.operation = null;
      return null;
    }
    record.path = follow(record.path);
    if (typeof to === "string") Object.assign(details, { from: record.path, to: follow(to) });
    if (typeof git_dir === "string")
      details.git_dir = join(commonDir, "worktrees", basename(git_dir));
    operation.repository = commonDir;
    return { ...facts, record };
  });
}
