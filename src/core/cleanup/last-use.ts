import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import type { Worktree } from "../model";
import type { Verdict } from "../removal";
import type { Repository } from "../repository";
import { ifPresent } from "../system";

const MAX_FILES_LOOKED_AT = 200;

/** From recorded use, its own last commit and its changed files. A folder's own time says nothing. */
export async function lastUse(
  repo: Repository,
  worktree: Worktree,
  verdict?: Verdict,
): Promise<number | null> {
  const { created_at, last_entered_at, last_command_at, kept_at, head, base } = worktree;
  const log = ["log", "--max-count=1", "--no-show-signature", "--format=%ct"];
  const committed =
    head && head !== base?.commit
      ? await repo.git.text([...log, "--ignore-missing", head, "--"])
      : "";
  const changed = (verdict?.at_risk ?? [])
    .flatMap(({ paths }) => paths.slice(0, MAX_FILES_LOOKED_AT))
    .map((path) => (ifPresent(() => lstatSync(resolve(worktree.path, path)))?.mtimeMs ?? 0) / 1000);
  const times = [created_at, last_entered_at, last_command_at, kept_at, committed, ...changed];
  return Math.max(...times.map(Number)) || null;
}
