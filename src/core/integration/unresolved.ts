import { readStatus, type StatusEntry } from "../git";
import type { Repository } from "../repository";

/** The files that git has left in conflict in this checkout, for the user to resolve. */
export async function unresolvedFiles(repo: Repository, path: string): Promise<StatusEntry[]> {
  const status = await readStatus(repo.git.inCheckout(path));
  return status.filter(({ kind }) => kind === "conflicted");
}
