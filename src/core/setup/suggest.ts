import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  approve,
  DEFAULT_CONFIG,
  inFolder,
  readApproved,
  readConfig,
  readLayers,
  TEAM_FILE,
  updatePrivateConfig,
} from "../config";
import type { PrimaryCheckout, Repository } from "../repository";
import { invalid, refused, t } from "../shared";
import { exists } from "../system";
import { findInstalls, isOfTheProject } from "./found-installs";
import { findServers } from "./found-servers";
import { findIncluded } from "./included";
import { INCLUDE_FILE } from "./patterns";
import { mayNeedSetup } from "./quick-look";

export interface SetupSuggestion {
  /** Patterns for the ignored files with local settings. */
  include: string[];
  setup: string[];
  /** These two are left out if they would be empty. */
  serve?: Record<string, string>;
  env?: Record<string, string>;
}

const LOCAL_SETTINGS = [".env", ".env.*", ".envrc", ".dev.vars"];
const KEYS = ["include", "setup", "serve", "env"] as const;

/**
 * What to offer on the first creation. Null if it has been settled, or there is nothing to offer.
 * `again` is for a user who asks for setup: then an earlier No does not count.
 */
export async function suggest(
  repo: Repository,
  { again = false }: { again?: boolean } = {},
): Promise<SetupSuggestion | null> {
  const source = repo.primary.checkout;
  if (!source || !isOpen(repo, source, again)) return null;
  const layers = readLayers(repo);
  const has = (key: (typeof KEYS)[number]): boolean => layers.some(({ settings }) => settings[key]);
  const { include, setup, serve, env } = await findAll(repo, source);
  const settings = toSettings({
    include: has("include") || exists(join(source.path, INCLUDE_FILE)) ? [] : include,
    setup,
    // The addresses in `env` count on the ports of these very servers.
    ...(!has("serve") && !has("env") && { serve, env }),
  });
  return Object.keys(settings).length > 0 ? { include: [], setup: [], ...settings } : null;
}

/** The same, for a creation that must not wait for a search of a large project with nothing to find. */
export async function suggestIfQuick(repo: Repository): Promise<SetupSuggestion | null> {
  const source = repo.primary.checkout;
  return source && isOpen(repo, source, false) && mayNeedSetup(source.path) ? suggest(repo) : null;
}

function isOpen(repo: Repository, source: PrimaryCheckout, again: boolean): boolean {
  if (exists(join(source.path, TEAM_FILE)) || readApproved(repo).setup) return false;
  const layers = readLayers(repo);
  if (layers.some(({ settings }) => settings.setup)) return false;
  const saidYes = KEYS.some((key) => layers.at(-1)?.settings[key]);
  return !exists(answeredMark(repo)) || (again && !saidYes);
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

  const own = toSettings(readLayers(repo).at(-1)?.settings ?? {});
  const { include, setup, serve, env } = await findAll(repo, source);
  // A private variable may be a secret, so only what would be proposed anyway goes to the team.
  const { env: ownEnv = {}, ...moving } = own;
  const fitsServers = !own.serve || isDeepStrictEqual(own.serve, serve);
  const settings = toSettings({ include, setup, serve, env: fitsServers ? env : {}, ...moving });
  writeFileSync(path, `${JSON.stringify(settings, null, 2)}\n`, { flag: "wx" });
  const guarded = toSettings({ ...settings, include: [] });
  if (Object.keys(guarded).length > 0)
    await approve(repo, { files: [path], settings: guarded, removed: {} });
  // Left in the private file, they would hide every later edit of the team's.
  const moved = [
    ...Object.keys(moving),
    ...(isDeepStrictEqual(ownEnv, settings.env) ? ["env"] : []),
  ];
  if (moved.length > 0)
    await updatePrivateConfig(repo, Object.fromEntries(moved.map((key) => [key, undefined])));
  return { path, include: [], setup: [], ...settings };
}

/** An empty value is left out, or it would hide the one in another file. */
function toSettings(given: Partial<SetupSuggestion>): Partial<SetupSuggestion> {
  const keys = KEYS.filter((key) => Object.keys(given[key] ?? {}).length > 0);
  return Object.fromEntries(keys.map((key) => [key, given[key]]));
}

async function findAll(
  repo: Repository,
  source: PrimaryCheckout,
): Promise<Required<SetupSuggestion>> {
  const [files, installs] = await Promise.all([
    findLocalSettings(repo, source),
    findInstalls(source),
  ]);
  const { symlink } = readConfig(repo);
  // Installing through a link would change the main checkout's packages.
  const needed = installs.filter(
    ({ folder, manager }) =>
      manager.language !== "js" || !symlink.includes(posix.join(folder, "node_modules")),
  );
  const folders = files.map((file) => posix.dirname(file)).filter(isOfTheProject);
  return {
    include: files
      .filter((it) => !symlink.includes(it))
      .map((it) => `/${it.replace(/[\\*?[]/g, "\\$&")}`),
    setup: needed.map(({ folder, manager }) => inFolder(folder, manager.install)),
    ...findServers(source.path, installs, folders),
  };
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
      ({ path, kind }) =>
        kind !== "folder" &&
        /(^|\/)\.(env(rc|\.[^/]*)?|dev\.vars)$/.test(path) &&
        !/(^|\/)\.env\//.test(path),
    )
    .map(({ path }) => path)
    .sort();
}
