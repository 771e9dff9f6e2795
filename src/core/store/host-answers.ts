import { join } from "node:path";
import * as z from "zod/mini";
import { parseStored } from "../shared";
import { readTextIfPresent, writeAtomically } from "../system";
import { unset } from "./fields/unset";
import type { Store } from "./store";

/** It holds nothing that a stranger wrote, so agents may see it. */
const pullRequestSchema = z.object({
  number: z.int(),
  url: z.string(),
  state: z.enum(["draft", "open", "merged", "closed"]),
  checks: z.enum(["passed", "failed", "pending", "none"]),
  review: z.enum(["approved", "changes_requested", "required", "none"]),
  /** Its newest commit, which the checks are about. */
  head: z.string(),
  /** The branch that it is meant for. */
  base: z.string(),
  /** The commit of `base` that merged it. */
  merged_as: unset(z.string()),
  checked_at: z.number(),
});

const answerSchema = z.object({
  pr: unset(pullRequestSchema),
  /** Why the latest request failed. `pr` is then the answer before it. */
  problem: unset(z.string()),
  /** The `merged_as` for which the target has been fetched. */
  fetched_for: unset(z.string()),
});

const answersSchema = z.object({
  asked_at: z._default(z.number(), 0),
  /** For each host that has limited our requests, when it takes them again. */
  limited_until: z._default(z.record(z.string(), z.number()), () => ({})),
  /** The user has been told what `gh` or `glab` would add. */
  hinted: z._default(z.boolean(), false),
  /** By `answerKey`. */
  worktrees: z._default(z.record(z.string(), answerSchema), () => ({})),
});

export type PullRequestState = z.infer<typeof pullRequestSchema>;
export type HostAnswer = z.infer<typeof answerSchema>;
export type HostAnswers = z.infer<typeof answersSchema>;

/** What GitHub or GitLab said last. All of it can be asked again, so a damaged file is an empty one. */
export function readHostAnswers(store: Store): HostAnswers {
  return parseStored(answersSchema, readTextIfPresent(fileOf(store))) ?? answersSchema.parse({});
}

export function changeHostAnswers<T>(
  store: Store,
  change: (answers: HostAnswers) => T,
): Promise<T> {
  return store.locked(() => {
    const answers = readHostAnswers(store);
    const before = JSON.stringify(answers);
    const result = change(answers);
    const text = JSON.stringify(answers);
    if (text !== before) writeAtomically(fileOf(store), `${text}\n`, { flush: false });
    return result;
  });
}

/** An answer holds for one worktree on one branch, not for a later one with the same names. */
export function answerKey(worktree: { created_at: number | null; branch: string | null }): string {
  return `${worktree.created_at ?? 0} ${worktree.branch ?? ""}`;
}

function fileOf(store: Store): string {
  return join(store.folder, "forge.json");
}
