import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  approve,
  DEFAULT_CONFIG,
  PACKAGE_MANAGERS,
  readApproved,
  readConfig,
  readLayers,
  TEAM_FILE,
  updatePrivateConfig,
} from "../config";
import type { PrimaryCheckout, Repository } from "../repository";
import { invalid, refused, t } from "../shared";
import { exists } from "../system";
import { findIncluded } from "./included";
import { INCLUDE_FILE } from "./patterns";

export interface SetupSuggestion {
  /** Patterns for the ignored files with local settings. */
  include: string[];
  setup: string[];
}

const LOCAL_SETTINGS = [".env", ".env.*", ".envrc", ".dev.vars"];

/** What to offer on the first creation. Null if it has been settled, or there is nothing to offer. */
export async function suggest(repo: Repository): Promise<SetupSuggestion | null> {
  const source = repo.primary.checkout;
  if (!source) return null;
  const layers = readLayers(repo);
  const settled = exists(answeredMark(repo)) || exists(join(source.path, TEAM_FILE));
  if (settled || readApproved(repo).setup || layers.some(({ settings }) => settings.setup))
    return null;
  const hasIncludes =
    exists(join(source.path, INCLUDE_FILE)) || layers.some(({ settings }) => settings.include);
  const include = hasIncludes ? [] : await findLocalSettings(repo, source);
  const setup = await findInstallCommands(repo, source);
  return include.length + setup.length > 0 ? { include, setup } : null;
}

/** Stores what the user chose. */
export async function answerSuggestion(repo: Repository, answer: SetupSuggestion): Promise<void> {
  await updatePrivateConfig(repo, toSettings(answer));
  writeFileSync(answeredMark(repo), "");
}

/** Writes `.wtask.json` for the team, from the user's own answer or else from what is found. */
export async function init(repo: Repository): Promise<SetupSuggestion & { path: string }> {
  const source = repo.primary.checkout;
  if (!source)
    throw invalid(
      "no_main_checkout",
      t(
        "In a bare repository, {0} goes into the default branch's worktree. Create that worktree first.",
        TEAM_FILE,
      ),
    );
  const path = join(source.path, TEAM_FILE);
  if (exists(path))
    throw refused("config_exists", t("{0} already exists.", path), { details: { path } });

  const { include: ownInclude, setup: ownSetup } = readLayers(repo).at(-1)?.settings ?? {};
  const include = ownInclude?.length ? ownInclude : await findLocalSettings(repo, source);
  const setup = ownSetup?.length ? ownSetup : await findInstallCommands(repo, source);
  const settings = toSettings({ include, setup });
  writeFileSync(path, `${JSON.stringify(settings, null, 2)}\n`, { flag: "wx" });
  if (settings.setup) await approve(repo, { files: [path], settings: { setup }, removed: {} });
  // Left in the private file, they would hide every later edit of the team's.
  if (ownInclude?.length) await updatePrivateConfig(repo, { include: undefined });
  if (ownSetup?.length) await updatePrivateConfig(repo, { setup: undefined });
  return { path, include, setup };
}

/** An empty list is left out, or it would hide the one in another file. */
function toSettings({ include, setup }: SetupSuggestion): Partial<SetupSuggestion> {
  return { ...(include.length > 0 && { include }), ...(setup.length > 0 && { setup }) };
}

function answeredMark(repo: Repository): string {
  return join(repo.store.folder, "setup-answered");
}

async function findLocalSettings(repo: Repository, source: PrimaryCheckout): Promise<string[]> {
  const { root, disposable } = readConfig(repo);
  // Copies in build output are not the user's settings.
  const output = ["dist/", "build/", "out/", "target/", "vendor/", ".cache/", "tmp/"];
  const config = {
    ...DEFAULT_CONFIG,
    root,
    include: LOCAL_SETTINGS,
    disposable: [...disposable, ...output],
  };
  const files = await findIncluded(repo, source, {
    config,
    globs: [],
    hooksFolder: null,
    cone: [],
  });
  return files
    .filter(
      ({ path }) =>
        /(^|\/)\.(env(rc|\.[^/]*)?|dev\.vars)$/.test(path) && !/(^|\/)\.env\//.test(path),
    )
    .map(({ path }) => `/${path.replace(/[\\*?[]/g, "\\$&")}`)
    .sort();
}

async function findInstallCommands(repo: Repository, { git }: PrimaryCheckout): Promise<string[]> {
  // A lock file that git does not track would be missing from the worktree.
  const tracked = await git.fields([
    "ls-files",
    "-z",
    "--",
    ...PACKAGE_MANAGERS.flatMap(({ files }) => files),
  ]);
  // Installing through a link would change the main checkout's packages.
  const settled = new Set(readConfig(repo).symlink.includes("node_modules") ? ["js"] : []);
  return PACKAGE_MANAGERS.flatMap(({ language, files, install }) => {
    if (settled.has(language) || !files.some((file) => tracked.includes(file))) return [];
    settled.add(language);
    return [install];
  });
}
