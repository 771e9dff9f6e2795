import { join } from "node:path";
import { parse } from "jsonc-parser";
import type { Repository } from "../repository";
import { readTextIfPresent } from "../shared/files";
import { userFolder } from "../shared/paths";
import { configFileSchema, DEFAULT_CONFIG, type Config } from "./definition";

/** The settings in force. What the user has not approved is left out. */
export function readConfig(repo: Repository): Config {
  const files = [join(userFolder("config"), "config.json"), join(repo.store.folder, "config.json")];
  return files.reduce<Config>(
    (config, file) => ({
      ...config,
      ...configFileSchema.parse(parse(readTextIfPresent(file) ?? "{}")),
    }),
    DEFAULT_CONFIG,
  );
}
