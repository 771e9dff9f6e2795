import { join } from "node:path";
import pLimit from "p-limit";
import { excludePath } from "../git/exclude";
import { withoutIgnored } from "../git/ignored-files";
import type { Repository } from "../repository";
import type { Controls } from "../shared/controls";
import { cancelled, failed, toWtaskError } from "../shared/errors";
import { t } from "../shared/text";
import { Destination } from "./destination";
import { findIncluded, type IncludedFile, type IncludeRules } from "./included";
import { linkFolders } from "./links";
import { fingerprint, rememberMade } from "./made-by-us";
import { initSubmodules } from "./submodules";

export interface FreshCheckout {
  path: string;
  /** Where to remember what we made; null for a checkout that is thrown away. */
  gitDir: string | null;
}

const PARALLEL_COPIES = 16;

/**
 * Gives a checkout what git does not: links, ignored files and submodules. What is there stays, so
 * it can run again. One step's failure does not stop the others; the first is thrown at the end.
 */
export async function provideFiles(
  repo: Repository,
  checkout: FreshCheckout,
  rules: IncludeRules,
  controls: Controls,
): Promise<void> {
  const { mainPath } = repo;
  if (!mainPath) return;
  const made = new Map<string, string>();
  const remember = (path: string): void =>
    void made.set(path, fingerprint(join(checkout.path, path)) ?? "");
  const faults: unknown[] = [];
  const attempt = (step: Promise<unknown>): Promise<unknown> =>
    step.catch((error: unknown) => faults.push(error));

  const copyAll = async (): Promise<void> => {
    const files = await findIncluded(repo, mainPath, rules, controls.signal);
    const destination = new Destination(mainPath, checkout.path);
    const copies: IncludedFile[] = [];
    const copy = async (file: IncludedFile): Promise<void> => {
      const { path, link, disposable } = file;
      if (controls.signal?.aborted) return;
      const copied = link
        ? destination.copyLink(path, destination.portableLinkText(path))
        : await destination.copyFile(path);
      if (copied) copies.push(file);
      if (copied && !disposable) remember(path);
    };
    await pLimit(PARALLEL_COPIES).map(files, (file) => attempt(copy(file)));
    await keepIgnored(repo, checkout.path, copies);
  };

  await attempt(
    linkFolders(repo, mainPath, checkout.path, rules.config).then((linked) =>
      linked.forEach(remember),
    ),
  );
  await attempt(copyAll());
  if (checkout.gitDir) rememberMade(checkout.gitDir, made);
  if (rules.config.submodules)
    await attempt(initSubmodules(repo, mainPath, checkout.path, controls));

  if (controls.signal?.aborted) throw cancelled();
  if (faults.length === 0) return;
  const message = t("Setup could not provide all files: {0}", toWtaskError(faults[0]).message);
  throw failed("setup_failed", message, { details: { step: "files" }, cause: faults[0] });
}

/** On a branch that lacks the ignore rule, a copied secret would go into the next commit. */
async function keepIgnored(
  repo: Repository,
  top: string,
  files: readonly IncludedFile[],
): Promise<void> {
  const git = repo.git.inCheckout(top);
  const doubtful = new Set(
    await withoutIgnored(git, [...new Set(files.map(({ entry }) => entry))]),
  );
  const paths = files.filter(({ entry }) => doubtful.has(entry)).map(({ path }) => path);
  const exposed = new Set(await withoutIgnored(git, paths));
  if (exposed.size === 0) return;
  // A folder that only happens to hold nothing but ignored files must not become ignored itself.
  const incidental = new Set(await withoutIgnored(repo.git, [...doubtful]));
  const lines = files
    .filter(({ path }) => exposed.has(path))
    .map(({ path, entry }) => (incidental.has(entry) ? path : entry));
  for (const line of new Set(lines)) excludePath(repo.commonDir, line);
}
