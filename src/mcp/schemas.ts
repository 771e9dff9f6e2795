import * as z from "zod";
import { TEXT_LIMITS } from "../core/shared";

// The fields are those of the command line's JSON, less what a model has no use for.

export const taskId = z.int().positive().describe("A task's id.");
export const worktreeName = z.string().min(1).max(4096).describe("A worktree's name.");
export const offset = z.int().nonnegative().optional().describe("An earlier next_offset.");

export const paging = {
  truncated: z.boolean().describe("Whether the answer was cut to size."),
  next_offset: z.int().nullable().describe("Pass it as offset for the rest."),
};

const text = z.string().nullable();
const time = z.number().nullable();
const closeout = z.object({ action: z.string(), reason: text, at: z.number() }).nullable();

const work = {
  work: text.describe('Where "wtask work" stands with it.'),
  needs_user: z.object({ reason: z.string(), message: z.string() }).nullable(),
};

export const taskStatus = z.enum(["pending", "in_progress", "completed"]);

export const task = z.object({
  id: z.int(),
  subject: z.string(),
  description: text,
  status: taskStatus,
  owner: text,
  blocked_by: z.array(z.int()),
  worktree: text,
  worktree_state: z.enum(["unbound", "active", "kept", "removed"]),
  last_worktree: text,
  attempts: z
    .array(z.string())
    .describe("Worktrees that try it, of which the user will choose one."),
  closeout,
  ...work,
  issue: z.object({ number: z.int(), url: z.string(), agreed: z.boolean() }).nullable(),
  summary: text.describe("What its agent said that it did."),
  created_at: time,
  updated_at: time,
});

export const noteText = z.string().min(1).max(TEXT_LIMITS.note);

export const taskWithNotes = task.extend({
  withheld: z.string().optional(),
  notes: z.array(z.object({ author: z.string(), text: z.string(), at: z.number() })),
  next_offset: z.int().nullable().describe("Pass it to task_get as offset for the later notes."),
});

export const worktree = z.object({
  name: z.string(),
  path: z.string(),
  branch: text,
  head: text,
  base: z.object({ ref: z.string(), commit: z.string() }).nullable(),
  target: text,
  parent: text.describe(
    "The worktree whose unmerged work it builds on, and which must be merged first.",
  ),
  parents: z.array(z.string()).describe("All of those, if there are several."),
  task_id: z.int().nullable(),
  attempt_of: z.int().nullable(),
  status: z.enum(["active", "kept", "removed"]),
  health: z.enum(["ok", "missing", "broken", "partial"]),
  paused: text.describe("The git command that is unfinished in it, such as merge."),
  main: z.boolean(),
  locked: z.boolean(),
  foreign: z.boolean(),
  ephemeral: z.boolean(),
  used_by: z.array(z.object({ kind: z.string(), label: z.string() })),
  servers: z.array(z.object({ name: z.string(), state: z.string(), url: text })),
  agent: z.object({ name: z.string(), state: z.string() }).nullable(),
  last_turn: z
    .object({
      outcome: z.string(),
      summary: text,
      permissions: z.array(z.string()),
      at: z.number(),
    })
    .nullable()
    .describe("How its agent's last unattended turn ended, and what it was refused."),
  ...work,
  pr: z
    .object({
      number: z.int(),
      url: z.string(),
      state: z.string(),
      checks: z.string(),
      review: z.string(),
      head: z.string(),
      base: z.string(),
      merged_as: text,
      checked_at: z.number(),
    })
    .nullable()
    .describe("Its pull request, as the host last described it."),
  pr_unknown: text.describe("Why pr may be old or missing."),
  setup: z.object({ state: z.string(), step: text }).nullable(),
  packages: z
    .enum(["current", "outdated"])
    .nullable()
    .describe(
      'Outdated: a lock file changed after the install. Run "wtask setup --packages" in the worktree before its tests.',
    ),
  last_entered_at: time,
  last_command_preview: text,
  closeout,
});

/** What was not asked for is absent. */
export const worktreeState = worktree.extend({
  changes: z.object({ files: z.int(), ahead: z.int(), behind: z.int() }).nullish(),
  unresolved: z.int().nullish().describe("Files with unresolved conflicts."),
  merged: z
    .object({
      state: z.enum(["new", "integrated", "unmerged"]),
      how: text,
      into: text,
      commits: z.int(),
    })
    .nullish()
    .describe(
      "Whether its target has its work. After a squash it does, although changes.ahead is not 0.",
    ),
  verified: z.enum(["none", "passed", "failed", "stale", "unknown"]).optional(),
  conflicts: z
    .array(z.object({ with: z.string(), path: text, commit: text, files: z.array(z.string()) }))
    .optional(),
  conflicts_unknown: text.optional().describe("Why there may be more conflicts."),
});
