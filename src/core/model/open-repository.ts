import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import {
  explainUnreachable,
  Git,
  isTrue,
  locateRepository,
  readGitConfig,
  readGitLink,
  requireSupportedGit,
  type GitLocation,
} from "../git";
import type { Host, Repository } from "../repository";
import { invalid, t } from "../shared";
import { Store } from "../store";
import { canonical, exists, ifPresent, samePath } from "../system";
import { followPrimary } from "./primary-checkout";
import { ownerOfTrashed } from "./trash-owner";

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
  const gitVersion = await requireSupportedGit(here);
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
    gitVersion,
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
