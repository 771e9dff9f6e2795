import * as z from "zod/mini";
import { stackFields } from "../store";

export const updateIntentSchema = z.object({
  /** Shared by the updates of one command, which are undone together. */
  run: z.string(),
  branch: z.nullable(z.string()),
  from: z.string(),
  /** The commit that comes in. For an undo, the one to go back to. */
  tip: z.string(),
  /** What the files become. */
  tree: z.string(),
  how: z.enum(["merge", "rebase", "undo"]),
  /** What it was updated from, for the log. */
  target: z.string(),
  /** The record's parents before the update. */
  stands_on: stackFields.stands_on,
});

/** The details of an `update` operation in the ledger. */
export type UpdateIntent = z.infer<typeof updateIntentSchema>;

export interface UpdateStep {
  path: string;
  intent: UpdateIntent;
}

export interface UpdateEnd {
  key: string;
  intent: UpdateIntent;
  /** `unchanged`: the branch and the files are as before. */
  outcome: "updated" | "conflicts" | "unchanged";
  /** The new head, if it is known. */
  commit: string | null;
}
