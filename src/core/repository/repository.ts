import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { followPrimary, type Primary } from "../model/primary-checkout";
import { isTrue, readGitConfig } from "../git/config";
import { locateRepository, type GitLocation } from "../git/rev-parse";
import { Git, type GitSetup } from "../git/runner";
import { explainUnreachable } from "../git/unreachable";
import { requireSupportedGit } from "../git/version";
import { readGitLink } from "../git/worktree-links";
import { ownerOfTrashed } from "../model/trash-owner";
import { invalid } from "../shared/errors";
import { exists, ifPresent } from "../system/files";
import { canonical, samePath } from "../system/paths";
import { t } from "../shared/text";
import { Store } from "../store/store";

/** What a front end brings. */
export interface Host extends GitSetup {
  /** Something went wrong without stopping the operation. */
  onWarning?: (message: string) => void;
  /** The built `wtask` script. Without it, no background work is started. */
  cliScript?: string;
}

/** The first argument of every use case. */
export interface Repository {
  readonly commonDir: string;
  /** Null in a bare repository. */
  readonly mainPath: string | null;
  /** Where settings and ignored files come from. Unlike `mainPath`, a bare repository can have it. */
  primary: Primary;
  /** The folder that it was opened from; relative paths start here. */
  readonly openedFrom: string;
  /** The top of the checkout that it was opened from, if any. */
  readonly currentPath: string | null;
  /** For what all checkouts share: refs, objects, registration. `inCheckout` reaches one of them. */
  readonly git: Git;
  readonly store: Store;
  readonly host: Host;
  warn(message: string): void;
}

export async function openRepository(folder: string, host: Host): Promise<Repository> {
  if (!ifPresent(() => statSync(folder))?.isDirectory()) {
    throw invalid("folder_missing", t("The folder {0} does not exist.", folder));
  }
  const openedFrom = canonical(folder);
  // A shell that was inside a worktree moves into the trash with it, and may want it back.
  const here = new Git(host, ownerOfTrashed(openedFrom) ?? openedFrom);
  const locating = locateRepository(here);
  locating.catch(() => undefined);
  // An old git misreads the other call, so the version is judged first.
  await requireSupportedGit(here);
  const location = await locating.catch((error: unknown) => {
    throw explainUnreachable(openedFrom, error);
  });

  const warn = (message: string): void => host.onWarning?.(message);
  const store = new Store(location.commonDir, warn);
  const shared = here.inGitDir(location.commonDir);
  const mainPath = await findMainCheckout(shared, location, store);
  store.mainCheckout = mainPath;
  const git = mainPath && exists(join(mainPath, ".git")) ? here.inCheckout(mainPath) : shared;
  const repo: Repository = {
    commonDir: location.commonDir,
    mainPath,
    primary: { checkout: mainPath ? { path: mainPath, git } : null },
    openedFrom,
    currentPath: location.topLevel,
    git,
    store,
    host,
    warn,
  };
  await followPrimary(repo);
  return repo;
}

async function findMainCheckout(
  git: Git,
  { commonDir, gitDir, topLevel }: GitLocation,
  store: Store,
): Promise<string | null> {
  if (topLevel && samePath(gitDir, commonDir)) return topLevel;
  const config = await readGitConfig(git, "^core\\.(bare|worktree)$");
  if (isTrue(config.get("core.bare"))) return null;
  const configured = config.get("core.worktree");
  if (configured) return canonical(resolve(commonDir, configured));
  const recorded = store.ledgerFile.read().ledger.main_checkout;
  if (recorded && samePath(readGitLink(recorded) ?? "", commonDir)) return recorded;
  return basename(commonDir) === ".git" ? dirname(commonDir) : null;
}
