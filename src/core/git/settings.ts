import { symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { exists, isPlainFolder, normalizeFolder } from "../system";
import { isTrue, pathSetting } from "./config";
import type { GitRepository } from "./git-repository";

/** All that creation needs from git's configuration, from one call. */
export interface GitSettings {
  /** Each key's last value. Git lowers the case of sections and names. */
  values: ReadonlyMap<string, string>;
  remotes: string[];
  /** The main checkout's hooks. */
  hooksPath: string;
  /** The same folder as a relative path, if each checkout has its own, as with Husky. */
  hooksFolder: string | null;
  /** Where the system's configuration files are. */
  systemFolders: string[];
  /** Whether another checkout of this repository may see other values. */
  varyByCheckout: boolean;
}

/** The settings as `git` sees them; by default, in the main checkout. */
export async function readGitSettings(repo: GitRepository, git = repo.git): Promise<GitSettings> {
  const fields = await git.fields(["config", "--list", "-z", "--show-scope", "--show-origin"]);
  const values = new Map<string, string>();
  const systemFolders = new Set(["/etc"]);
  for (let at = 0; at < fields.length; at += 3) {
    const [scope, origin = "", entry = ""] = fields.slice(at, at + 3);
    const [key = "", ...value] = entry.split("\n");
    // Git takes the repository's format from the repository's own file alone.
    if (key.startsWith("extensions.") && scope !== "local") continue;
    values.set(key, value.length > 0 ? value.join("\n") : "true");
    if (scope === "system") systemFolders.add(dirname(origin.replace(/^file:/, "")));
  }
  const keys = [...values.keys()];
  const hooks = pathSetting(values, "core.hookspath");
  return {
    values,
    remotes: keys.flatMap((key) => /^remote\.(.*)\.url$/.exec(key)?.[1] ?? []),
    hooksPath: hooks
      ? resolve((repo.primary.checkout?.git ?? repo.git).cwd, hooks)
      : join(repo.commonDir, "hooks"),
    hooksFolder: hooks && isPlainFolder(hooks) ? normalizeFolder(hooks) : null,
    systemFolders: [...systemFolders],
    varyByCheckout: keys.some((key) => /^(includeif\.|extensions\.worktreeconfig$)/.test(key)),
  };
}

export function isSparse({ values }: GitSettings): boolean {
  return isTrue(values.get("core.sparsecheckout"));
}

/** Git options that check out in parallel, unless the user has a setting of their own. */
export function parallelCheckout({ values }: GitSettings): string[] {
  // Writing files waits on the disk more than on the processor, so workers outnumber cores.
  return values.has("checkout.workers") ? [] : ["-c", "checkout.workers=8"];
}

/** Newer git also takes hooks from its configuration. */
export function mayHaveHook({ hooksPath, values }: GitSettings, name: string): boolean {
  return exists(join(hooksPath, name)) || [...values.keys()].some((key) => key.startsWith("hook."));
}

/** git-crypt looks for its keys in the git folder of the checkout that is being filled. */
export function shareCryptKeys(repo: GitRepository, gitDir: string): void {
  const [keys, link] = [join(repo.commonDir, "git-crypt"), join(gitDir, "git-crypt")];
  if (!exists(keys) || exists(link)) return;
  symlinkSync(process.platform === "win32" ? keys : "../../git-crypt", link, "junction");
}
