import { join } from "node:path";
import { listDeleted, notePinsHidden } from "../../branches";
import { hideExposedPins, listExposedPins } from "../../git";
import type { Diagnosis } from "../../model";
import type { Repository } from "../../repository";
import { shellWord, t, toWtaskError } from "../../shared";
import { markOf } from "../../store";
import { ensureFolder, exists, moveTree, settleMove } from "../../system";
import { findTrashed, trashed, updateTrash, type TrashedRecord } from "./delete";
import { Entry } from "./entry";
import { absentOwnerOf, isExposed, placeAfterMove, trashFolders } from "./place";

/** True after an older version has stored something, and after the repository has moved. */
export function isUnsettled(repo: Repository): boolean {
  return (
    trashed(repo).some(({ trash }) => trash.repository !== repo.commonDir) ||
    listDeleted(repo).some(({ pin_hidden }) => !pin_hidden)
  );
}

/** Puts entries and pins out of reach of the user's git, and marks the entries as this clone's. */
export async function settleTrash(repo: Repository): Promise<void> {
  await repo.store.locked(async () => {
    await hideExposedPins(repo.git);
    notePinsHidden(repo);
  });
  for (const record of trashed(repo)) {
    await Entry.at(repo, record.trash.path)
      .locked(() => settleEntry(repo, record))
      .catch((error: unknown) => repo.warn(toWtaskError(error).message));
    await updateTrash(repo, record, { repository: repo.commonDir });
  }
}

export async function checkTrash(repo: Repository): Promise<Diagnosis[]> {
  const fix = (): Promise<void> => settleTrash(repo);
  const findings = trashed(repo).flatMap(({ name, trash }): Diagnosis[] => {
    const entry = Entry.at(repo, trash.path);
    if (entry.original || trash.state === "deleting") return [];
    const about = { worktree: name, path: entry.folder };
    const absence = entry.explainAbsence();
    if (absence) {
      const hint = `If it is gone for good: wtask trash empty ${shellWord(name)} --yes`;
      return [{ ...about, code: "trash_missing", message: absence, hint }];
    }
    if (!isExposed(repo, entry.folder)) return [];
    const message = t('The trash of "{0}" is in a checkout, where git clean deletes it.', name);
    return [{ ...about, code: "trash_exposed", message, fix }];
  });
  if ((await listExposedPins(repo.git)).length === 0) return findings;
  const message = t("git push --mirror would publish removed commits through refs/wtask/.");
  return [{ code: "pins_exposed", message, fix }, ...findings];
}

async function settleEntry(repo: Repository, listed: TrashedRecord): Promise<void> {
  const record = findTrashed(repo.store.ledger(), listed);
  if (!record || record.trash.state === "deleting") return;
  const entry = Entry.at(repo, record.trash.path);
  const [, safe] = trashFolders(repo);
  const to = join(safe, entry.id);
  const move = { from: entry.folder, aside: `${entry.folder}.out`, to, draft: `${to}.in` };
  await settleMove(move);
  if (!exists(entry.manifestPath) || absentOwnerOf(repo, record.trash.path)) return;

  const noteAt = (folder: string): Promise<void> =>
    repo.store.transact(({ ledger }) => {
      const current = findTrashed(ledger, record);
      if (!current) return;
      current.path = placeAfterMove(repo, current.path, { recorded: current.trash.path, folder });
      current.trash.path = folder;
    });
  const owner = { repository: repo.commonDir, repository_mark: markOf(repo.commonDir) };
  entry.writeManifest({ ...entry.readManifest(), ...owner });
  await noteAt(entry.folder);
  if (!isExposed(repo, entry.folder)) return;
  ensureFolder(safe);
  await moveTree(move).finally(() => settleMove(move));
  await noteAt(to);
}
