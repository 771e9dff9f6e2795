import { relative } from "node:path";
import type { WorktreeFacts } from "../../model";
import type { Repository } from "../../repository";
import { processesEndingWith } from "../../run";
import { t } from "../../shared";
import { liveLeases } from "../../store";
import { exists, isInside, livenessOf, samePath, slashed } from "../../system";
import { askWindows, type WindowReply } from "../windows/ask";
import { recordedUnsaved } from "../windows/unsaved-record";
import { finding, pathFindings, type Finding } from "./finding";
import { findProcessesInside } from "./processes";

/** What no discard overrides. It starts no process, so it is asked again under the lock. */
export function findBlocks(
  repo: Repository,
  all: readonly WorktreeFacts[],
  facts: WorktreeFacts,
): Finding[] {
  const { name, path, main, lock, health, busyWith } = facts;
  if (isDisplaced(facts) && !facts.gitDir && !busyWith) return [];
  if (main) return [finding("main_checkout", t("The main checkout cannot be removed."))];
  const blocks: Finding[] = [];
  if (lock !== null) {
    const message = lock
      ? t("It is locked: {0}. Unlock it first.", lock)
      : t("It is locked. Unlock it first.");
    blocks.push(finding("locked", message));
  }
  for (const { kind, label, holder, path: leased } of liveLeases(repo.store)) {
    if (kind === "window" || !samePath(leased, path)) continue;
    // A server ends with the worktree, if it can be reached from here.
    if (kind === "server" && livenessOf(holder) !== "unknown") continue;
    blocks.push(finding("in_use", t("In use by {0}. Stop it first.", label), { items: [label] }));
  }
  const paths = all
    .filter((it) => it.gitDir && it.health !== "missing" && !samePath(it.path, path))
    .filter((it) => isInside(path, it.path))
    .map((it) => `${pathFrom(path, it.path)}/`);
  if (isInside(path, repo.commonDir)) paths.push(`${pathFrom(path, repo.commonDir)}/`);
  if (paths.length > 0) {
    const message = t("Another worktree is inside it. Move or remove that one first.");
    blocks.push(finding("nested_worktree", message, { paths }));
  }
  if (busyWith) {
    blocks.push(finding("check_failed", t('Another operation on "{0}" is still under way.', name)));
  } else if (health === "broken" || health === "partial") {
    blocks.push(finding("check_failed", t("It cannot be checked until it has been repaired.")));
  }
  return blocks;
}

/** Who is working in it: windows with their unsaved editors, and other processes. */
export async function findUsers(
  repo: Repository,
  facts: WorktreeFacts,
  excused: readonly number[] = [],
): Promise<{ atRisk: Finding[]; noted: Finding[] }> {
  const recorded = (): string[] => recordedUnsaved(facts.gitDir).map(({ path }) => path);
  if (isDisplaced(facts)) return { atRisk: pathFindings("unsaved", recorded()), noted: [] };
  const { path } = facts;
  const replies = await askWindows(repo, path, { type: "report" });
  const local = replies.filter(({ lease }) => livenessOf(lease.holder) === "live");
  const processes = await findProcessesInside(path, {
    trees: [...excused, ...local.map(({ lease }) => lease.holder.pid)],
    shells: local.flatMap(({ answer }) => answer?.shells ?? []),
    ours: () => (facts.record.key ? processesEndingWith(repo, facts.record.key) : []),
  });
  const atRisk = windowRisks(replies, recorded());
  if (processes.length > 0) {
    const names = [...new Set(processes.map(({ name }) => name))].join(", ");
    const items = processes.map(({ name, pid }) => `${name} (${pid})`);
    atRisk.push(finding("process", t("Still running inside: {0}.", names), { items }));
  }
  const noted = replies.length > 0 ? [finding("window", t("It is open in a window."))] : [];
  return { atRisk, noted };
}

/** Its folder is gone and something else has its path, so whatever is there is not its own. */
export function isDisplaced({ health, path }: WorktreeFacts): boolean {
  return health === "missing" && exists(path);
}

export function windowRisks(replies: readonly WindowReply[], recorded: string[] = []): Finding[] {
  const unsaved = [...recorded, ...replies.flatMap(({ answer }) => answer?.unsaved ?? [])];
  const items = replies
    .filter(({ answer }) => !answer)
    .map(({ lease: { label, holder } }) => `${label} (${holder.host}, ${holder.pid})`);
  const message = t("A window that has it open does not answer, and may have unsaved changes.");
  return [
    ...pathFindings("unsaved", unsaved),
    ...(items.length > 0 ? [finding("window_silent", message, { items })] : []),
  ];
}

function pathFrom(top: string, path: string): string {
  return slashed(relative(top, path));
}
