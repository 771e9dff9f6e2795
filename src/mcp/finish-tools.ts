import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { WorktreeManager } from "../core/manager";
import { hasErrorCode, TEXT_LIMITS, type WtaskError } from "../core/shared";
import { explainToModel } from "./advice";
import { MAX_OUTPUT_LENGTH, pageOf, textPage } from "./caps";
import { offset, paging, worktreeName as name } from "./schemas";
import type { Toolbox } from "./toolbox";

const LISTED_FILES = 200;

const commit = z
  .string()
  .min(1)
  .max(TEXT_LIMITS.description)
  .optional()
  .describe("First commit what is uncommitted, with this message.");

/** Review, verify and update: what a lead does before work is merged. */
export function addFinishTools(tools: Toolbox): void {
  const { manager } = tools;
  const { integration } = manager;

  tools.add("worktree_diff", {
    description:
      "Show all that a worktree changed and its target lacks, committed or not, as a patch. For conflicts, call worktree_status.",
    effect: "reads",
    input: {
      name,
      other: name.optional().describe("Show how this other worktree differs from it instead."),
      stat: z.boolean().optional().describe("Count the lines of each file instead."),
      offset,
    },
    output: z.object({
      patch: z.string().optional(),
      files: z
        .array(
          z.object({
            status: z.string(),
            path: z.string(),
            renamed_from: z.string().nullable(),
            insertions: z.int().nullable(),
            deletions: z.int().nullable(),
          }),
        )
        .optional(),
      ...paging,
    }),
    call: async ({ name, other, stat, offset = 0 }) => {
      if (!stat) return patchPage(manager, { name, other }, offset);
      const { items, ...page } = pageOf(await integration.diffStat(name, other), offset);
      return { files: items, ...page };
    },
  });

  tools.add("worktree_verify", {
    description: "Run the project's verify commands in a worktree, and record the result.",
    effect: "runsCommands",
    input: { name },
    output: z.object({
      state: z
        .enum(["passed", "failed", "stale", "none"])
        .describe("Stale: files changed meanwhile. None: no commands are configured."),
      step: z.string().optional(),
      exit_code: z.int().optional(),
      output: z.string().optional().describe("The end of the failed step's output."),
    }),
    call: async ({ name }, controls) => {
      try {
        return await integration.verify(name, controls);
      } catch (error) {
        if (!hasErrorCode(error, "verify_failed")) throw error;
        const { details } = error as WtaskError;
        return { ...details, state: "failed" as const, output: outputOf(error as WtaskError) };
      }
    },
  });

  tools.add("worktree_update", {
    description:
      "Merge the target's new commits into a worktree. Conflicts stay in its files: resolve and commit them, or have its agent do so.",
    effect: "setsUp",
    input: { name, commit },
    output: z.object({
      source: z.string(),
      outcome: z.string().describe("up_to_date, updated or conflicts."),
      files: z.array(z.string()).describe("Those in conflict."),
      truncated: paging.truncated,
    }),
    call: async ({ name, commit }, controls) => {
      const update = await integration.updateFromTarget(name, { commit }, controls);
      const truncated = update.files.length > LISTED_FILES;
      return { ...update, files: update.files.slice(0, LISTED_FILES), truncated };
    },
  });
}

/** Only for a server that the user has started with this right. */
export function addIntegrateTool(tools: Toolbox): void {
  const { integration, workflows } = tools.manager;

  tools.add("worktree_integrate", {
    description:
      "Merge worktrees into their target branch, each verified on top of the last. One that fails stays as it is. Nothing is pushed.",
    effect: "removes",
    input: {
      names: z.array(name).min(1).max(100),
      strategy: z.enum(["merge", "squash", "rebase", "cherry-pick"]).optional(),
      commit,
      remove: z
        .boolean()
        .optional()
        .describe("Then remove those that were merged, and complete their tasks."),
    },
    output: z.object({
      integrations: z.array(
        z.object({
          name: z.string(),
          target: z.string(),
          outcome: z.enum(["landed", "nothing_new", "failed", "skipped"]),
          commit: z.string().nullable(),
          verified: z.boolean(),
          waits_for: z.array(z.string()),
          error: z.string().nullable(),
          output: z.string().optional(),
        }),
      ),
      removed: z.array(z.string()),
      error: z.string().nullable().describe("The first failure."),
    }),
    call: async ({ names, remove, ...options }, controls) => {
      const { integrations, removed, error } = remove
        ? await workflows.mergeAndRemove(names, options, controls)
        : { ...(await integration.integrate(names, options, controls)), removed: [] };
      const room = Math.floor(MAX_OUTPUT_LENGTH / integrations.length);
      return {
        integrations: integrations.map((it) => ({
          ...it,
          error: it.error && explainToModel(it.error),
          output: it.error ? outputOf(it.error, room) : undefined,
        })),
        removed: removed.map((it) => it.name),
        error: error && explainToModel(error),
      };
    },
  });
}

function outputOf(
  { details: { output } }: WtaskError,
  room = MAX_OUTPUT_LENGTH,
): string | undefined {
  if (typeof output !== "string") return undefined;
  return stripVTControlCharacters(output)
    .slice(-room)
    .replace(/^\p{Surrogate}/u, "");
}

/** Holds one page of the patch, however long that is. */
async function patchPage(
  { integration }: WorktreeManager,
  of: { name: string; other?: string },
  offset: number,
): Promise<{ patch: string; truncated: boolean; next_offset: number | null }> {
  let [rest, toSkip] = ["", offset];
  await integration.readPatch({ ...of, binary: false }, async (patch) => {
    for await (const chunk of patch.setEncoding("utf8") as AsyncIterable<string>) {
      if (rest.length <= MAX_OUTPUT_LENGTH) rest += chunk.slice(toSkip);
      toSkip = Math.max(0, toSkip - chunk.length);
    }
  });
  const { text, ...page } = textPage(rest, offset);
  return { patch: text, ...page };
}
