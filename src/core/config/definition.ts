import * as z from "zod/mini";

function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

const text = z.string().check(z.minLength(1));
const texts = z.array(text);
const days = z.number().check(z.nonnegative());

/** The one definition of a configuration file: it validates, and the JSON schema comes from it. */
export const configFileSchema = z.strictObject({
  $schema: z.optional(z.string()),
  root: key(text, "Where worktrees go. ${repo} is the repository's folder name."),
  branchPrefix: key(z.string(), "Put before a worktree's name to make its branch."),
  base: key(
    text,
    'Where a worktree starts: "head", "fresh" (the remote\'s default branch) or a ref.',
  ),
  target: key(text, "The branch that work is meant for."),
  include: key(texts, "Ignored files to copy into a new worktree, as gitignore patterns."),
  symlink: key(texts, "Ignored folders to link to the main checkout's."),
  sparse: key(texts, "Check out only these folders."),
  submodules: key(z.boolean(), "Initialise the submodules that the main checkout has initialised."),
  setup: key(texts, "Shell commands that make a new worktree ready."),
  teardown: key(texts, "Shell commands to run before a worktree is removed."),
  verify: key(texts, "Shell commands that must pass before work is integrated."),
  env: key(
    z.record(z.string().check(z.regex(/^[A-Za-z_]\w*$/)), z.string()),
    "Variables for a worktree. Values may use ${name}, ${id}, ${port}, ${port+1} and ${tmp}.",
  ),
  agents: key(
    z.record(text, z.array(z.string()).check(z.minLength(1))),
    "Coding agents: a name, and its program with arguments. ${prompt} is the task.",
  ),
  attribution: key(z.boolean(), 'Add a "Task:" trailer to commits made in a bound worktree.'),
  disposable: key(texts, "More ignored paths that can be made again, as gitignore patterns."),
  spare: key(z.enum(["auto", "always", "never"]), "Keep a checkout ready for the next worktree."),
  sweepAfterDays: key(days, "Days after which an idle, untouched temporary worktree is removed."),
  trashDays: key(days, "Days for which a removed worktree can be restored."),
});

export type ConfigFile = Omit<z.infer<typeof configFileSchema>, "$schema">;
export type Config = Required<Omit<ConfigFile, "root" | "target">> &
  Pick<ConfigFile, "root" | "target">;

export const DEFAULT_CONFIG: Config = {
  branchPrefix: "wt/",
  base: "head",
  include: [],
  symlink: [],
  sparse: [],
  submodules: true,
  setup: [],
  teardown: [],
  verify: [],
  env: {},
  agents: {},
  attribution: false,
  disposable: [],
  spare: "auto",
  sweepAfterDays: 30,
  trashDays: 30,
};

/** These can run code or lose data, so a repository's own file needs approval for them. */
export const GUARDED_KEYS = [
  "setup",
  "teardown",
  "verify",
  "env",
  "agents",
  "disposable",
  "sweepAfterDays",
  "trashDays",
] as const;
