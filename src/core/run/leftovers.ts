import type { Repository } from "../repository";
import { digest } from "../shared";
import { liveLeases, type Lease } from "../store";
import {
  endStrays,
  findStrays,
  markedEnvironment,
  MARKS_VARIABLE,
  ownedMark,
  type Strays,
} from "../system";

// A command's mark is its lease's id, and that starts with the worktree's own mark. So what a
// command leaves running can be found when its lease is long gone, also after a rename.

export function markOfWorktree({ commonDir }: Repository, key: string): string {
  return digest(`${commonDir}\0${key}`).slice(0, 12);
}

/** A path can pass from one worktree to another, and a key cannot. */
export function isLeaseOf(repo: Repository, key: string, { id }: Lease): boolean {
  return id.startsWith(`${markOfWorktree(repo, key)}_`);
}

/** The variable that gives the checkout's mark to commands which hold no lease. */
export function markVariable(repo: Repository, key: string): Record<string, string> {
  const inherited = { [MARKS_VARIABLE]: process.env[MARKS_VARIABLE] ?? "" };
  return markedEnvironment(inherited, ownedMark(markOfWorktree(repo, key)));
}

/** Ends what finished commands left running in the background, and returns how many processes. */
export function endLeftovers(repo: Repository, key: string): Promise<number> {
  return endStrays(leftoversOf(repo, key));
}

function leftoversOf(repo: Repository, key: string): Strays {
  const leases = liveLeases(repo.store);
  return {
    owner: markOfWorktree(repo, key),
    running: leases.map(({ id }) => id),
    spared: leases.map(({ holder }) => holder.pid),
  };
}

/** The processes that end with the worktree: its servers', and what commands left running. */
export function processesEndingWith(repo: Repository, key: string): number[] {
  const servers = liveLeases(repo.store).filter(({ kind }) => kind === "server");
  const leftovers = leftoversOf(repo, key);
  const running = leftovers.running.filter((mark) => !servers.some(({ id }) => id === mark));
  return findStrays({ ...leftovers, running });
}
