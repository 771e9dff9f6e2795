import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { isTrue, pathSetting } from "../git/config";
import type { Repository } from "../repository";
import type { GitSettings } from "../setup/git-settings";
import { readTextIfPresent } from "../shared/files";

const DECISIVE_KEYS =
  /^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|protect\w+|longpaths|hidedotfiles|checkroundtripencoding|attributesfile|sharedrepository|usereplacerefs)|(index|feature)\..*)$/;

/**
 * Equal texts mean that one commit gives the same unfiltered files and the same index.
 * Null where that cannot be told.
 */
export function conditionsOf(
  repo: Repository,
  { values, systemFolders }: GitSettings,
): string | null {
  const ownAttributes =
    pathSetting(values, "core.attributesfile") ??
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "attributes");
  const attributesMayVary =
    !isAbsolute(ownAttributes) ||
    values.has("attr.tree") ||
    process.env.GIT_ATTR_SOURCE !== undefined;
  if (attributesMayVary || isTrue(values.get("core.ignorestat"))) return null;
  return JSON.stringify([
    [...values].filter(([key]) => DECISIVE_KEYS.test(key)).sort(),
    [
      join(repo.commonDir, "info", "attributes"),
      ownAttributes,
      ...systemFolders.map((folder) => join(folder, "gitattributes")),
    ].map(readTextIfPresent),
    process.env.GIT_ATTR_NOSYSTEM,
  ]);
}
