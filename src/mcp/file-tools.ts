import * as z from "zod";
import { pageOf, textPage } from "./caps";
import { offset, paging, worktreeName as name } from "./schemas";
import type { Toolbox } from "./toolbox";

const MAX_CONTENT_LENGTH = 5_000_000;

const path = z.string().min(1).max(4096).describe("Relative to the top of the worktree.");
const content = z.string().max(MAX_CONTENT_LENGTH);
const fileText = z.object({ content: z.string(), ...paging });
const written = z.object({ path: z.string(), bytes: z.int().describe("The file's new size.") });

/** A client lets its own tools work only in its own folder, and worktrees lie beside that. */
export function addLeadFileTools(tools: Toolbox): void {
  const { agents } = tools.manager;

  tools.add("worktree_read", {
    description: "Read a text file in a worktree.",
    effect: "reads",
    input: { name, path, offset },
    output: fileText,
    call: ({ name, ...input }) => read(tools, { name }, input),
  });

  tools.add("worktree_write", {
    description: "Create or replace a file in a worktree or, with old_text, one place in it.",
    effect: "overwrites",
    input: {
      name,
      path,
      content,
      old_text: content
        .min(1)
        .optional()
        .describe("Replace only this, which must stand there once."),
    },
    output: written,
    call: async ({ name, path, content, old_text }) => ({
      path,
      bytes: await (old_text === undefined
        ? agents.writeClaimedFile({ name }, path, content)
        : agents.editClaimedFile({ name }, path, { oldText: old_text, newText: content })),
    }),
  });
}

export function addTeammateFileTools(tools: Toolbox, owner: string): void {
  const { agents } = tools.manager;

  tools.add("read_file", {
    description: "Read a text file in your claimed task's worktree.",
    effect: "reads",
    input: { path, offset },
    output: fileText,
    call: (input) => read(tools, owner, input),
  });

  tools.add("write_file", {
    description: "Create or replace a file in your claimed task's worktree.",
    effect: "overwrites",
    input: { path, content },
    output: written,
    call: async ({ path, content }) => ({
      path,
      bytes: await agents.writeClaimedFile(owner, path, content),
    }),
  });

  tools.add("edit_file", {
    description: "Replace a text that stands exactly once in a file of your task's worktree.",
    effect: "overwrites",
    input: { path, old_text: content.min(1), new_text: content },
    output: written,
    call: async ({ path, old_text, new_text }) => ({
      path,
      bytes: await agents.editClaimedFile(owner, path, { oldText: old_text, newText: new_text }),
    }),
  });

  tools.add("glob", {
    description: "Find files in your claimed task's worktree, apart from those that git ignores.",
    effect: "reads",
    input: { pattern: z.string().min(1).max(1000).describe("Such as src/**/*.ts"), offset },
    output: z.object({ paths: z.array(z.string()), ...paging }),
    call: async ({ pattern, offset }) => {
      const { items, ...page } = pageOf(await agents.globClaimedFiles(owner, pattern), offset);
      return { paths: items, ...page };
    },
  });
}

async function read(
  { manager }: Toolbox,
  place: string | { name: string },
  { path, offset = 0 }: { path: string; offset?: number },
): Promise<z.input<typeof fileText>> {
  const all = await manager.agents.readClaimedFile(place, path);
  const { text, ...page } = textPage(all.slice(offset), offset);
  return { content: text, ...page };
}
