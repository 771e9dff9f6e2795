import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { pathSetting, readGitConfig } from "../../git";
import type { Repository } from "../../repository";
import { t } from "../../shared";
import {
  canonical,
  ifPresent,
  isInside,
  listIfPresent,
  readTextIfPresent,
  slashed,
} from "../../system";
import { finding, type Finding } from "./finding";

const MAX_SCRIPT_BYTES = 100_000;

/** A script run in a worktree can point every checkout's hooks into it. */
export async function findSharedHooks(repo: Repository, top: string): Promise<Finding[]> {
  const settings = await readGitConfig(repo.git, "^core\\.hookspath$");
  const configured = pathSetting(settings, "core.hookspath");
  // A relative folder is each checkout's own.
  if (configured !== undefined && !isAbsolute(configured)) return [];
  const folder = configured ?? join(repo.commonDir, "hooks");
  const paths = isInside(top, canonical(folder))
    ? [folder]
    : listIfPresent(folder)
        .map((name) => join(folder, name))
        .filter((hook) => !hook.endsWith(".sample") && dependsOn(hook, top));
  if (paths.length === 0) return [];
  return [finding("hooks", t("The git hooks of all checkouts point into it."), { paths })];
}

function dependsOn(hook: string, top: string): boolean {
  if (isInside(top, canonical(hook))) return true;
  const stat = ifPresent(() => statSync(hook));
  if (!stat?.isFile() || stat.size > MAX_SCRIPT_BYTES) return false;
  const script = slashed(readTextIfPresent(hook) ?? "");
  // Lefthook notes where it was installed, but goes on to look elsewhere.
  const [, ...mentions] = script.split(`${slashed(top)}/`);
  return mentions.some((rest) => !/^node_modules\/\S*lefthook/.test(rest));
}
