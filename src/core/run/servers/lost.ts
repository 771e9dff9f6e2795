import { readGitLink } from "../../git";
import { readKey } from "../../model";
import type { Repository } from "../../repository";
import type { Lease } from "../../store";
import { exists } from "../../system";
import { isLeaseOf } from "../leftovers";

/** Plain git has taken this server's folder away. Another worktree may have its path by now. */
export function hasLostWorktree(repo: Repository, lease: Lease): boolean {
  if (!exists(lease.path)) return true;
  const gitDir = readGitLink(lease.path);
  // A broken link says nothing of whose folder it is.
  return gitDir !== null && exists(gitDir) && !isLeaseOf(repo, readKey(gitDir) ?? "", lease);
}
