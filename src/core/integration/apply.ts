import { diffChanges, requireHead, trialPick, withScratchStore, type ScratchStore } from "../git";
import { Stacks, unstacked } from "../merged";
import type { Worktree } from "../model";
import type { Repository } from "../repository";
import { failed, invalid, refused, t, type WtaskError } from "../shared";
import { carryOver } from "./carry-over";
import { fileList } from "./file-list";
import {
  listFiles,
  refsOfTarget,
  startOfUnlanded,
  usableWorktrees,
  type ChangedFile,
} from "./review";
import { requireNothingPaused } from "./uncommitted";
import { changeFiles, filesDifferingFrom, filesInTheWay, isPlainFile } from "./working-files";

export interface Applied {
  name: string;
  /** The checkout that was changed. */
  into: string;
  files: ChangedFile[];
}

/** Merges a worktree's changes into the current checkout's files, all or none. Its index stays as it is. */
export async function apply(repo: Repository, name: string): Promise<Applied> {
  if (!repo.currentPath) {
    throw invalid("no_checkout", t("{0} is not in a checkout.", repo.openedFrom));
  }
  const found = await usableWorktrees(repo, [name, repo.currentPath]);
  const [source, here] = found as [Worktree, Worktree];
  if (source.path === here.path) {
    throw invalid("same_worktree", t('"{0}" is the current checkout.', source.name));
  }
  await Promise.all(found.map((worktree) => requireNothingPaused(repo, worktree)));

  const files = await withScratchStore(repo, (scratch) => merge(repo, scratch, source, here), {
    forCheckout: true,
  });
  const event = { worktree: source.name, task_id: source.task_id };
  repo.store.log("worktree.apply", { ...event, into: here.path, files: files.length });
  return { name: source.name, into: here.path, files };
}

async function merge(
  repo: Repository,
  scratch: ScratchStore,
  source: Worktree,
  here: Worktree,
): Promise<ChangedFile[]> {
  const [theirs, ours, refs] = await Promise.all([
    scratch.snapshot(source),
    scratch.snapshot(here),
    refsOfTarget(repo, source.target),
  ]);
  const known = [...refs, { commit: requireHead(here) }];
  // Its own work would not run without that of its unlanded parents.
  const parents = await new Stacks(repo).unlandedParents(
    source,
    known.map(({ commit }) => commit),
  );
  const work = {
    worktree: parents.length > 0 ? unstacked(source) : source,
    snapshot: theirs,
    refs: known,
  };
  const { base } = await startOfUnlanded(repo, work, scratch.git);
  const merged = await trialPick(scratch.git, { base, ours: ours.commit, theirs: theirs.commit });
  if (!merged.clean) {
    const files = merged.conflicts;
    throw failed(
      "apply_conflict",
      t(
        'Nothing was applied. "{0}" conflicts with this checkout in:\n{1}',
        source.name,
        fileList(files),
      ),
      { details: { files } },
    );
  }

  const changes = await diffChanges(scratch.git, ours.commit, merged.tree);
  const unfit = changes.filter((change) => !isPlainFile(change)).map(({ path }) => path);
  if (unfit.length > 0) {
    throw refused(
      "cannot_apply",
      t(
        "Nothing was applied. Submodules, and files whose names are not UTF-8, can only be merged:\n{0}",
        fileList(unfit),
      ),
      { details: { files: unfit } },
    );
  }
  const place = { scratch, top: here.path };
  const unseen = await filesDifferingFrom("before", changes, place);
  const files = [...unseen, ...filesInTheWay(here.path, changes)];
  if (files.length > 0) {
    throw refused(
      "files_in_the_way",
      t("Nothing was applied, because it would overwrite these files:\n{0}", fileList(files)),
      { details: { files } },
    );
  }
  const withRenames = await diffChanges(scratch.git, ours.commit, merged.tree, { renames: true });
  await changeFiles(changes, place, async (stage) => {
    const losses = await carryOver(withRenames, place, stage);
    if (losses.length > 0) throw hiddenContent(losses);
  });
  return listFiles(scratch.git, ours.commit, merged.tree);
}

function hiddenContent(files: string[]): WtaskError {
  return refused(
    "hidden_content",
    t(
      "Nothing was applied. These files hold content that git does not record, such as a notebook's output, and it would be lost. Copy what you need of it, take it out of them, and apply again:\n{0}",
      fileList(files),
    ),
    { details: { files } },
  );
}
