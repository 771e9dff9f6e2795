import { dirname } from "node:path";
import type { Repository } from "../repository";
import { samePath } from "../system";
import { worktreeRoot } from "./place";
import { readConfig } from "./read-config";

/** Whether it lies directly where new worktrees go. False if the settings cannot be read. */
export function isInRoot(repo: Repository, path: string): boolean {
  try {
    return samePath(dirname(path), worktreeRoot(repo, readConfig(repo)));
  } catch {
    return false;
  }
}
