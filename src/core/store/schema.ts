import * as z from "zod/mini";
import { holderSchema } from "../system";
import { agentsFields } from "./fields/agents";
import { attemptFields } from "./fields/attempts";
import { integrationFields } from "./fields/integration";
import { removalFields } from "./fields/removal";
import { setupFields } from "./fields/setup";
import { stackFields } from "./fields/stacks";
import { steeringFields } from "./fields/steering";
import { notesFields } from "./fields/tasks";
import { unset } from "./fields/unset";
import { taskWorkFields, workFields } from "./fields/work";

export const LEDGER_VERSION = 1;

/** Keeps the fields that a later release has added, as both releases may use one repository. */
function storedObject<Shape extends z.core.$ZodShape>(shape: Shape): z.ZodMiniObject<Shape> {
  return z.looseObject(shape);
}

const id = z.int().check(z.positive());

export const taskSchema = storedObject({
  id,
  subject: z.string(),
  description: unset(z.string()),
  status: z.enum(["pending", "in_progress", "completed"]),
  owner: unset(z.string()),
  blocked_by: z._default(z.array(id), () => []),
  /** The worktree that it was last bound to. The binding itself is the worktree's `task_id`. */
  last_worktree_key: unset(z.string()),
  integration: unset(
    z.object({ target: z.string(), commit: z.string(), strategy: z.string(), at: z.number() }),
  ),
  /** Its identity in the tool that it was imported from. */
  imported_as: unset(z.string()),
  ...notesFields,
  ...taskWorkFields,
  /** The issue that it came from. Only the user sees what is `held`, until they let agents read it. */
  issue: unset(
    z.object({
      number: id,
      url: z.string(),
      held: unset(z.object({ title: z.string(), text: z.string() })),
    }),
  ),
  created_at: z.number(),
  updated_at: z.number(),
});

/** The intent of an operation of several steps, recorded before its first. */
const operationSchema = z.object({
  kind: z.string(),
  /** Null once the process has given up. */
  holder: z.nullable(holderSchema),
  /** The git folder in which it began. A moved or copied repository has another. */
  repository: z.optional(z.string()),
  /** What finishing or undoing it needs; each kind defines its own. */
  details: z.record(z.string(), z.unknown()),
});

export const worktreeSchema = storedObject({
  /** Also written into git's record of the worktree, which ties the two together. */
  key: z.string(),
  name: z.string(),
  path: z.string(),
  /** `branch` and `head` as last seen. For a live worktree, git has the say. */
  branch: unset(z.string()),
  head: unset(z.string()),
  base: unset(z.object({ ref: z.string(), commit: z.string() })),
  target: unset(z.string()),
  task_id: unset(id),
  status: z.enum(["active", "kept", "removed"]),
  foreign: z._default(z.boolean(), false),
  ephemeral: z._default(z.boolean(), false),
  /** Where the user came from: a path, or the URI of a window's folder or workspace file. */
  origin: unset(z.string()),
  operation: unset(operationSchema),
  closeout: unset(
    z.object({ action: z.enum(["keep", "remove"]), reason: unset(z.string()), at: z.number() }),
  ),
  created_at: unset(z.number()),
  last_entered_at: unset(z.number()),
  last_command_at: unset(z.number()),
  last_command_preview: unset(z.string()),
  kept_at: unset(z.number()),
  removed_at: unset(z.number()),
  ...setupFields,
  ...removalFields,
  ...agentsFields,
  ...steeringFields,
  ...integrationFields,
  ...stackFields,
  ...attemptFields,
  ...workFields,
});

export const ledgerSchema = storedObject({
  version: id,
  next_task_id: id,
  /** Recorded because git does not know the main checkout of a separate git folder. */
  main_checkout: unset(z.string()),
  /** The `imported_as` of each deleted task, so that no later import brings it back. */
  deleted_imports: z._default(z.array(z.string()), () => []),
  tasks: z.array(taskSchema),
  worktrees: z.array(worktreeSchema),
});

export type Ledger = z.infer<typeof ledgerSchema>;
export type TaskRecord = z.infer<typeof taskSchema>;
export type WorktreeRecord = z.infer<typeof worktreeSchema>;
export type Closeout = NonNullable<WorktreeRecord["closeout"]>;
export type Base = NonNullable<WorktreeRecord["base"]>;

export function emptyLedger(): Ledger {
  return {
    version: LEDGER_VERSION,
    next_task_id: 1,
    main_checkout: null,
    deleted_imports: [],
    tasks: [],
    worktrees: [],
  };
}

/** Fills in every field that is not given. */
export function newTaskRecord(fields: z.input<typeof taskSchema>): TaskRecord {
  return taskSchema.parse(fields);
}

/** Fills in every field that is not given. */
export function newWorktreeRecord(fields: z.input<typeof worktreeSchema>): WorktreeRecord {
  return worktreeSchema.parse(fields);
}
