import * as z from "zod/mini";
import { unset } from "./unset";

/** What setup keeps on a worktree's record. Each field needs a default. */
export const setupFields = {
  /** Null if there was nothing to do. `running` without a setup lease was interrupted. */
  setup: unset(
    z.object({
      state: z.enum(["pending", "running", "done", "failed", "cancelled"]),
      /** The command that is running or has failed; null while files are provided. */
      step: unset(z.string()),
    }),
  ),
  /** The folders that were asked for at creation; null for a full checkout. */
  sparse: unset(z.array(z.string())),
  /** It was created with a copy of another checkout's uncommitted changes. */
  with_changes: z._default(z.boolean(), false),
  /** Tells those changes from later ones, when the same copy is asked for again. */
  changes_digest: unset(z.string()),
  /** Set for a stranger's code: a pull request, and whatever was started from an untrusted one. */
  pull_request: unset(z.object({ number: z.int(), trusted: z.boolean() })),
  /** Where its commits come from, if it is the pull request itself. */
  pull_source: unset(
    z.object({
      remote: unset(z.string()),
      ref: z.string(),
      /** The pull request's commits that it was made from or updated to, oldest first. */
      tips: z.array(z.string()),
      pushed_to: unset(z.object({ remote: z.string(), branch: z.string() })),
    }),
  ),
};
