import type { Repository } from "../repository";
import { normalizeFolder } from "../system";
import { approvedLayers } from "./approval";
import { DEFAULT_CONFIG, type Config } from "./definition";
import { readLayers } from "./layers";

/** The settings in force. A guarded key of the repository's has its approved value, or none. */
export function readConfig(repo: Repository): Config {
  const config = approvedLayers(repo, readLayers(repo)).reduce<Config>(
    (earlier, later) => ({
      ...earlier,
      ...later,
      env: { ...earlier.env, ...later.env },
      agents: { ...earlier.agents, ...later.agents },
      disposable: [...earlier.disposable, ...(later.disposable ?? [])],
    }),
    DEFAULT_CONFIG,
  );
  return {
    ...config,
    symlink: config.symlink.map(normalizeFolder),
    sparse: config.sparse.map(normalizeFolder),
  };
}
