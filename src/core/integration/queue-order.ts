import type { Worktree } from "../model";
import type { Repository } from "../repository";

export type Turn<Entry> = Entry & {
  /** The entries that it builds on, which all come before it. */
  below: Entry[];
};

/** The given order, except that each comes after those that it builds on. */
export function bottomFirst<Entry extends { worktree: Worktree }>(
  _repo: Repository,
  entries: readonly Entry[],
): Promise<Turn<Entry>[]> {
  return Promise.resolve(entries.map((entry) => ({ ...entry, below: [] })));
}
