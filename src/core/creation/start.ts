import type { Config } from "../config";
import type { GitSettings } from "../git";
import type { StandsOn } from "../model";
import type { Controls } from "../shared";
import type { Base } from "../store";

export interface StartPoint {
  base: Base;
  /** The branch to check out, instead of one named after the worktree. */
  existingBranch?: string;
  /** The remote's ref that `existingBranch` has to be made from, and then tracks. */
  upstream?: string;
  /** The branch that a new one starts from, which suggests its target. */
  parentBranch?: string;
  pullRequest?: number;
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
