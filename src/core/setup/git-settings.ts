import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { isPlainFolder, normalizeFolder } from "../config/folders";
import { pathSetting, readGitConfig } from "../git/config";
import type { Repository } from "../repository";
import { exists } from "../shared/files";

/** All that creation needs from git's configuration, from one call. */
export interface GitSettings {
  remotes: string[];
  /** The main checkout's hooks. */
  hooksPath: string;
  /** The same folder as a relative path, if each checkout has its own, as with Husky. */
  hooksFolder: string | null;
  values: ReadonlyMap<string, string>;
}

export async function readGitSettings(repo: Repository): Promise<GitSettings> {
  const values = await readGitConfig(
    repo.git,
    "^(core\\.hookspath|remote\\..*\\.url|branch\\..*\\.remote|hook\\..*\\.event)$",
  );
  const hooks = pathSetting(values, "core.hookspath");
  return {
    remotes: [...values.keys()].flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []),
    hooksPath: hooks ? resolve(repo.git.cwd, hooks) : join(repo.commonDir, "hooks"),
    hooksFolder: hooks && isPlainFolder(hooks) ? normalizeFolder(hooks) : null,
    values,
  };
}

/** git-crypt looks for its keys in the git folder of the checkout that is being filled. */
export function shareCryptKeys(repo: Repository, gitDir: string): void {
  const [keys, link] = [join(repo.commonDir, "git-crypt"), join(gitDir, "git-crypt")];
  if (!exists(keys) || exists(link)) return;
  symlinkSync(process.platform === "win32" ? keys : "../../git-crypt", link, "junction");
}
