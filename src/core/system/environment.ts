/** Inherited from a hook, these would make git answer for, or overwrite, another worktree. */
const REPOSITORY_VARIABLES = new Set([
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_COMMON_DIR",
  "GIT_CONFIG",
  "GIT_DIR",
  "GIT_GRAFT_FILE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_NO_REPLACE_OBJECTS",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_REPLACE_REF_BASE",
  "GIT_SHALLOW_FILE",
  "GIT_WORK_TREE",
]);

/** The user's environment, fit for a process that must find its repository from its own folder. */
export function userEnvironment(): Record<string, string> {
  const environment: Record<string, string> = {};
  for (const [name, value] of Object.entries(process.env)) {
    if (value !== undefined && !REPOSITORY_VARIABLES.has(name.toUpperCase())) {
      environment[name] = value;
    }
  }
  return environment;
}

/** Variables to set. Null unsets one. */
export type EnvironmentChanges = Record<string, string | null>;

/** For a user's command: their environment with these changes. */
export function commandEnvironment(changes: EnvironmentChanges): Record<string, string> {
  // It lets the editor's binary run our script, and would break any Electron app of the user's.
  return changedEnvironment({ ELECTRON_RUN_AS_NODE: null, ...changes });
}

/** The search path is always `PATH`. */
export function changedEnvironment(changes: EnvironmentChanges): Record<string, string> {
  // Windows ignores a name's letter case, and of two spellings Node passes on the first by alphabet.
  const variables = new Map<string, [string, string]>();
  for (const [name, value] of [...Object.entries(userEnvironment()), ...Object.entries(changes)]) {
    const key = process.platform === "win32" ? name.toUpperCase() : name;
    if (value === null) variables.delete(key);
    else variables.set(key, [key === "PATH" ? key : name, value]);
  }
  return Object.fromEntries(variables.values());
}
