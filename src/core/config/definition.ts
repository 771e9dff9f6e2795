import * as z from "zod/mini";
import { t } from "../shared";
import { isNeighbour, isPlainFolder } from "../system";
import { PORTS_PER_WORKTREE, unknownPlaceholder } from "./placeholders";

export const TEAM_FILE = ".wtask.json";

function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

export const anyText = z.string().check(
  z.refine((value) => !value.includes("\0"), {
    error: () => t("A value must not hold a NUL character."),
  }),
);
const text = anyText.check(z.minLength(1));
export const texts = z.array(text);
export const folders = z.array(
  text.check(
    z.refine(isPlainFolder, {
      error: () => t('This must be a folder in the repository, such as "packages/web".'),
    }),
  ),
);
export const linkedPaths = z.array(
  text.check(
    z.refine((path) => isPlainFolder(path) || isNeighbour(path), {
      error: () =>
        t('This must be a path in the repository, or a folder next to it such as "../lib".'),
    }),
  ),
);
const variableValue = anyText.check(
  z.refine((value) => !unknownPlaceholder(value), {
    error: ({ input }) =>
      t(
        "{0} is none of {1}.",
        String(unknownPlaceholder(String(input))),
        "${name}, ${id}, ${tmp}, ${port}, ${port+1} … ${port+9}",
      ),
  }),
);
const root = text.check(
  // Taken as written, either would put worktrees into a folder that nobody meant.
  z.refine((value) => !/(^|[/\\])(\$[A-Za-z_]\w*|%\w+%)([/\\]|$)|\$\{(?!repo\})/.test(value), {
    error: () => t('In "root", only {0} and a leading ~ are replaced.', "${repo}"),
  }),
  z.refine((value) => !/\p{Cc}/u.test(value), {
    error: () => t("Write a path with forward slashes, or double each backslash."),
  }),
);
const days = z.number().check(z.nonnegative());

/** The one definition of a configuration file: it validates, and the JSON schema comes from it. */
export const configFileSchema = z.strictObject({
  $schema: z.optional(z.string()),
  root: key(root, "Where worktrees go. ${repo} is the repository's folder name."),
  branchPrefix: key(anyText, "Put before a worktree's name to make its branch."),
  base: key(
    text,
    'Where a worktree starts: "head", "fresh" (the remote\'s default branch) or a ref.',
  ),
  target: key(text, "The branch that work is meant for."),
  include: key(texts, "Ignored files to copy into a new worktree, as gitignore patterns."),
  symlink: key(
    linkedPaths,
    "Ignored files and folders to link to the main checkout's, or a neighbour such as ../lib.",
  ),
  sparse: key(folders, "Check out only these folders."),
  submodules: key(z.boolean(), "Initialise the submodules that the main checkout has initialised."),
  setup: key(texts, "Shell commands that make a new worktree ready."),
  teardown: key(texts, "Shell commands to run before a worktree is removed."),
  verify: key(texts, "Shell commands that must pass before work is merged."),
  serve: key(
    z.record(z.string().check(z.regex(/^\w[\w.-]{0,39}$/)), text).check(
      z.refine((servers) => Object.keys(servers).length <= PORTS_PER_WORKTREE, {
        error: () => t("A worktree has ten ports, so it can have ten servers at most."),
      }),
    ),
    "Servers: a name, and the shell command that keeps running. Each gets its own PORT.",
  ),
  env: key(
    z.record(z.string().check(z.regex(/^[A-Za-z_]\w*$/)), variableValue),
    "Variables for a worktree. Values may use ${name}, ${id}, ${port}, ${port+1} and ${tmp}.",
  ),
  agents: key(
    z.record(text, z.array(anyText).check(z.minLength(1))),
    "Coding agents: a name, and its program with arguments. ${prompt} is the task.",
  ),
  attribution: key(
    z.boolean(),
    'Add a "Task:" trailer to commits made in a worktree that is for a task.',
  ),
  disposable: key(texts, "More ignored paths that can be made again, as gitignore patterns."),
  spare: key(z.enum(["auto", "always", "never"]), "Keep a checkout ready for the next worktree."),
  forge: key(z.boolean(), "Ask GitHub or GitLab about issues and pull requests, with gh or glab."),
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
  serve: {},
  env: {},
  agents: {},
  attribution: false,
  disposable: [
    ...[
      "node_modules/",
      "bower_components/",
      ".pnpm-store/",
      "**/.yarn/cache/",
      "**/.yarn/unplugged/",
    ],
    ...["**/.yarn/install-state.gz", ".pnp.cjs", ".pnp.loader.mjs", "**/.husky/_/", ".eslintcache"],
    ...[".next/", ".nuxt/", ".svelte-kit/", ".turbo/", ".parcel-cache/", ".vite/", ".angular/"],
    ...[".venv/", "venv/", "__pycache__/", "*.pyc", ".tox/", ".nox/", "*.egg-info/"],
    ...[".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "**/vendor/bundle/", ".gradle/"],
    ...[".dart_tool/", ".zig-cache/", "*.tsbuildinfo", ".DS_Store", "Thumbs.db"],
  ],
  spare: "auto",
  forge: true,
  sweepAfterDays: 30,
  trashDays: 30,
};

/** These can run code or lose data, so a repository's own file needs approval for them. */
export const GUARDED_KEYS = [
  "setup",
  "teardown",
  "verify",
  "serve",
  "env",
  "agents",
  "disposable",
  "sweepAfterDays",
  "trashDays",
] as const;

export type GuardedKey = (typeof GUARDED_KEYS)[number];

/** One file's settings. */
export interface Layer {
  file: string;
  settings: ConfigFile;
}
