import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { isTrue, pathSetting } from "../git/config";
import type { Git } from "../git/runner";
import type { Repository } from "../repository";
import { exists, readTextIfPresent } from "../shared/files";

export interface CheckoutSettings {
  /** Git options that check out in parallel, unless the user has a setting of their own. */
  parallel: string[];
  /** Git options that keep a branch from bringing programs of its own for git to run. */
  ownHooks: string[];
  mayHaveHook(name: string): boolean;
  sparse: boolean;
  /**
   * Equal texts mean that one commit gives the same unfiltered files and the same index.
   * Null where that cannot be told.
   */
  conditions(): string | null;
}

const DECISIVE_KEYS =
  /^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|protect\w+|longpaths|hidedotfiles|checkroundtripencoding|attributesfile|sharedrepository|usereplacerefs)|(index|feature)\..*)$/;

/** Writing files waits on the disk more than on the processor, so workers outnumber cores. */
const CHECKOUT_WORKERS = 8;

/** The settings as `git` sees them, with those of its own worktree and of conditional includes. */
export async function readCheckoutSettings(repo: Repository, git: Git): Promise<CheckoutSettings> {
  const fields = await git.fields(["config", "--list", "-z", "--show-scope", "--show-origin"]);
  const settings = new Map<string, string>();
  const systemFolders = new Set(["/etc"]);
  for (let at = 0; at < fields.length; at += 3) {
    const [scope, origin = "", entry = ""] = fields.slice(at, at + 3);
    const [key = "", ...value] = entry.split("\n");
    settings.set(key, value.length > 0 ? value.join("\n") : "true");
    if (scope === "system") systemFolders.add(dirname(origin.replace(/^file:/, "")));
  }

  // A relative folder is taken from the main checkout, as it is for `post-checkout`.
  const hooks = resolve(
    repo.git.cwd,
    pathSetting(settings, "core.hookspath") ?? join(repo.commonDir, "hooks"),
  );

  const conditions = (): string | null => {
    const ownAttributes =
      pathSetting(settings, "core.attributesfile") ??
      join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "attributes");
    const attributesMayVary =
      resolve(ownAttributes) !== join(ownAttributes) ||
      settings.has("attr.tree") ||
      process.env.GIT_ATTR_SOURCE !== undefined;
    if (attributesMayVary || isTrue(settings.get("core.ignorestat"))) return null;
    return JSON.stringify([
      [...settings].filter(([key]) => DECISIVE_KEYS.test(key)).sort(),
      [
        join(repo.commonDir, "info", "attributes"),
        ownAttributes,
        ...[...systemFolders].map((folder) => join(folder, "gitattributes")),
      ].map(readTextIfPresent),
      process.env.GIT_ATTR_NOSYSTEM,
    ]);
  };
  return {
    parallel: settings.has("checkout.workers")
      ? []
      : ["-c", `checkout.workers=${CHECKOUT_WORKERS}`],
    ownHooks: ["-c", "core.fsmonitor=false", "-c", `core.hooksPath=${hooks}`],
    mayHaveHook: (name) =>
      exists(join(hooks, name)) || [...settings.keys()].some((key) => key.startsWith("hook.")),
    sparse: isTrue(settings.get("core.sparsecheckout")),
    conditions,
  };
}
