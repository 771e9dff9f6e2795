import type { Config } from "../config/definition";
import type { GitSettings } from "../git/settings";
import type { Controls } from "../shared/controls";
import type { Base } from "../store/schema";

export interface StartPoint {
  base: Base;
  /** The branch to check out, instead of one named after the worktree. */
  existingBranch?: string;
  /** The remote's ref that `existingBranch` has to be made from, and then tracks. */
  upstream?: string;
  /** The branch that a new one starts from, which suggests its target. */
  parentBranch?: string;
  pullRequest?: number;
}

export interface StartContext {
  config: Pick<Config, "base">;
  settings: Promise<GitSettings>;
  controls: Controls;
}
