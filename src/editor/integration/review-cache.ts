import type { Review } from "../../core/manager";
import { Project, type WorktreeRow } from "../model/project";
import { idOf } from "../model/rows";

const caches = new WeakMap<Project, Map<string, { state: string; review: Promise<Review> }>>();

export function cacheReviews(project: Project): void {
  const cache = new Map<string, { state: string; review: Promise<Review> }>();
  caches.set(project, cache);
  project.own(project.onDidChangeFiles((path) => cache.delete(path)));
  project.own(
    project.onDidChange(() => {
      // While a row has no status, its edits go unreported.
      for (const { worktree, files } of project.rows)
        if (files === undefined) cache.delete(worktree.path);
    }),
  );
}

/** The tree asks again for every expanded row on every change. */
export function changedFilesOf(row: WorktreeRow): Promise<Review> {
  const { project, worktree, files, divergence } = row;
  const { path, head, target } = worktree;
  const [cache, state] = [caches.get(project), JSON.stringify([head, target, files, divergence])];
  const known = cache?.get(path);
  if (known?.state === state) return known.review;
  const review = project.manager.integration.changedFiles(idOf(row));
  cache?.set(path, { state, review });
  review.catch(() => cache?.delete(path));
  return review;
}
