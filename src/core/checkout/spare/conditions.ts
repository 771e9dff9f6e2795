import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { isTrue, pathSetting, type GitSettings } from "../../git";
import type { Repository } from "../../repository";
import { readTextIfPresent } from "../../system";

const DECISIVE_KEYS =
  /^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|protect\w+|longpaths|hidedotfiles|checkroundtripencoding|attributesfile|sharedrepository|usereplacerefs)|(index|feature)\..*)$/;

/** `git replace` changes what a commit holds, and leaves its id as it is. */
export function readReplacements(repo: Repository): Promise<string> {
  return repo.git.text(["for-each-ref", "refs/replace/"]);
}

/**
 * Equal texts mean that one commit gives the same unfiltered files and the same index.
 * Null where that cannot be told.
 */
export function conditionsOf(
  repo: Repository,
  { values, systemFolders }: GitSettings,
  replacements: string,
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
    replacements,
    [...values].filter(([key]) => DECISIVE_KEYS.test(key)).sort(),
    [
      join(repo.commonDir, "info", "attributes"),
      ownAttributes,
      ...systemFolders.map((folder) => join(folder, "gitattributes")),
    ].map(readTextIfPresent),
    process.env.GIT_ATTR_NOSYSTEM,
  ]);
}
