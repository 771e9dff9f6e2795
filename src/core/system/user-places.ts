import { variablesOfProcess } from "./process-table";

/** They say where settings and state lie. None is a secret. */
const PLACES = [
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
  "XDG_CACHE_HOME",
  "XDG_DATA_HOME",
  "GIT_CONFIG_GLOBAL",
  "WTASK_GIT",
];

/**
 * An MCP client may start us with a bare environment. We would then miss the user's settings, and
 * hand out ports that other worktrees have. So these few are taken from the process that started
 * us, unless it chose another home for us. Whatever else it held back stays with it.
 */
export function inheritUserPlaces(): void {
  const parent = variablesOfProcess(process.ppid, ["HOME", ...PLACES]);
  if (parent.HOME !== process.env.HOME) return;
  for (const name of PLACES) if (parent[name]) process.env[name] ??= parent[name];
}
