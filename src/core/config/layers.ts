import { join } from "node:path";
import * as z from "zod/mini";
import type { Repository } from "../repository";
import { userFolder } from "../shared/paths";
import { t } from "../shared/text";
import { mayRepositoryName } from "../worktrees/place";
import { configFileSchema, type Layer } from "./definition";
import { readOtherTools } from "./other-tools";
import { readSettings, repositoryFile } from "./settings-file";

export const TEAM_FILE = ".wtask.json";

export interface SourcedLayer extends Layer {
  /** It can arrive with a clone or a pull, so the user may never have seen it. */
  fromRepository: boolean;
}

/** Every source of settings, the weakest first. */
export function readLayers(repo: Repository): SourcedLayer[] {
  const own = (file: string): SourcedLayer => ({
    file,
    settings: readSettings(file, configFileSchema),
    fromRepository: false,
  });
  return [
    ...readOtherTools(repo).map((layer) => ({ ...layer, fromRepository: true })),
    own(join(userFolder("config"), "config.json")),
    ...(repo.mainPath ? [readTeamFile(repo, repo.mainPath)] : []),
    own(privateConfigFile(repo)),
  ];
}

export function privateConfigFile(repo: Repository): string {
  return join(repo.store.folder, "config.json");
}

function readTeamFile(repo: Repository, mainPath: string): SourcedLayer {
  const file = repositoryFile(mainPath, TEAM_FILE);
  const schema = configFileSchema.check(
    z.refine(({ root }) => root === undefined || mayRepositoryName(repo, root), {
      path: ["root"],
      error: () =>
        t('In this file, "root" must be a folder inside the repository, or the default.'),
    }),
  );
  return { file, settings: readSettings(file, schema), fromRepository: true };
}
