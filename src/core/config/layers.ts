import { join } from "node:path";
import * as z from "zod/mini";
import type { Repository } from "../repository";
import { t } from "../shared";
import { userFolder } from "../system";
import { configFileSchema, TEAM_FILE, type ConfigFile, type Layer } from "./definition";
import { readOtherTools } from "./other-tools";
import { mayRepositoryName } from "./place";
import { parseSettings, readSettings, readUserText, repositoryFile } from "./settings-file";

export interface SourcedLayer extends Layer {
  /** It can arrive with a clone or a pull, so the user may never have seen it. */
  fromRepository: boolean;
}

/** Every source of settings, the weakest first and the private file last. */
export function readLayers(repo: Repository): SourcedLayer[] {
  const own = (file: string): SourcedLayer => ({
    file,
    settings: readSettings(file, configFileSchema),
    fromRepository: false,
  });
  const privateLayer = own(privateConfigFile(repo));
  return [
    ...readOtherTools(repo).map((layer) => ({ ...layer, fromRepository: true })),
    own(join(userFolder("config"), "config.json")),
    ...readTeamFile(repo, privateLayer.settings),
    privateLayer,
  ];
}

export function privateConfigFile(repo: Repository): string {
  return join(repo.store.folder, "config.json");
}

function readTeamFile(repo: Repository, own: ConfigFile): SourcedLayer[] {
  const { checkout, committed } = repo.primary;
  const file = checkout ? repositoryFile(checkout.path, TEAM_FILE) : committed?.file;
  if (file === undefined) return [];
  const text = committed?.text ?? readUserText(file);
  if (text === null) return [{ file, settings: {}, fromRepository: true }];
  const mayName = (root?: string): boolean => root === undefined || mayRepositoryName(repo, root);
  const schema = configFileSchema.check(
    z.refine(({ root }) => !repo.mainPath || mayName(root), {
      path: ["root"],
      error: () =>
        t('In this file, "root" must be a folder inside the repository, or the default.'),
    }),
  );
  const settings = parseSettings(file, text, schema);
  // A root that suits the team's clones can lie among git's own files in a bare one.
  if (!repo.mainPath && !mayName(settings.root)) {
    delete settings.root;
    if (own.root === undefined) {
      repo.warn(
        t(
          'The team\'s "root" cannot be used in this bare repository. Set your own in {0}.',
          privateConfigFile(repo),
        ),
      );
    }
  }
  return [{ file, settings, fromRepository: true }];
}
