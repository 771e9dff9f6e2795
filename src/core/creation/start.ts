import type { Config } from "../config";
import type { GitSettings } from "../git";
import type { PullSource, StandsOn } from "../model";
import type { Controls } from "../shared";
import type { Base } from "../store";

/** At most one start point. With none, the configured base. */
export interface StartRequest {
  /** Any branch, tag or commit to start a new branch from. */
  from?: string;
  /** The remote's default branch, as last fetched. */
  fresh?: boolean;
  /** An existing local or remote branch to continue on. */
  branch?: string;
  /** A pull request's number or URL. */
  pr?: string;
  /** The branch of this task's worktree. */
  fromTask?: number;
  /** HEAD, with a copy of the current checkout's uncommitted changes. */
  withChanges?: boolean;
  /** Not a start point: fetches the remote branch that the start point names. */
  fetch?: boolean;
  /** The worktree's. Default: proposed from the task, the branch or the pull request. */
  name?: string;
  /** The new branch's whole name, instead of one made from the worktree's. */
  newBranch?: string;
}

export interface StartPoint {
  base: Base;
  /** The branch to check out, instead of one named after the worktree. */
  existingBranch?: string;
  /** The remote's ref that `existingBranch` has to be made from, and then tracks. */
  upstream?: string;
  /** The branch that a new one starts from, which suggests its target. */
  parentBranch?: string;
  pullRequest?: number;
  pullSource?: PullSource;
  /** The blockers' worktrees whose work is in `base`. */
  standsOn?: StandsOn[];
  /** The number of an untrusted pull request among that work. */
  untrustedBelow?: number;
}

export interface StartContext {
  config: Pick<Config, "base">;
  settings: Promise<GitSettings>;
  controls: Controls;
}
