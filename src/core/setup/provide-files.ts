import { join } from "node:path";
import pLimit from "p-limit";
import { excludePath, withoutIgnored, type Git } from "../git";
import type { Repository } from "../repository";
import { cancelled, failed, t, toWtaskError, type Controls } from "../shared";
import { samePath } from "../system";
import { Destination } from "./destination";
import { findIncluded, type IncludedFile, type IncludeRules } from "./included";
import { recordInstall } from "./install-times";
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
 * Returns how many files it copied or linked.
 */
export async function provideFiles(
  repo: Repository,
  checkout: FreshCheckout,
  rules: IncludeRules,
  controls: Controls,
): Promise<number> {
  const source = repo.primary.checkout;
  if (!source || samePath(source.path, checkout.path)) return 0;
  const { path: mainPath } = source;
  let provided = 0;
  const made = new Map<string, string>();
  const remember = (path: string): void =>
    void made.set(path, fingerprint(join(checkout.path, path)) ?? "");
  const faults: unknown[] = [];
  const attempt = (step: Promise<unknown>): Promise<unknown> =>
    step.catch((error: unknown) => faults.push(error));

  const copyAll = async (): Promise<void> => {
    const files = await findIncluded(repo, source, rules, controls.signal);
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
    await recordInstall(
      files.some((it) => it.disposable) ? checkout.gitDir : null,
      () => pLimit(PARALLEL_COPIES).map(files, (file) => attempt(copy(file))),
      "copy",
    );
    provided += copies.length;
    await keepIgnored(repo, source.git, checkout.path, copies);
  };

  await attempt(
    linkFolders(repo, mainPath, checkout.path, rules.config).then((linked) => {
      linked.forEach(remember);
      provided += linked.length;
    }),
  );
  await attempt(copyAll());
  if (checkout.gitDir) rememberMade(checkout.gitDir, made);
  if (rules.config.submodules)
    await attempt(initSubmodules(repo, mainPath, checkout.path, controls));

  if (controls.signal?.aborted) throw cancelled();
  if (faults.length === 0) return provided;
  const message = t("Setup could not provide all files: {0}", toWtaskError(faults[0]).message);
  throw failed("setup_failed", message, { details: { step: "files" }, cause: faults[0] });
}

/** On a branch that lacks the ignore rule, a copied secret would go into the next commit. */
async function keepIgnored(
  repo: Repository,
  source: Git,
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
  const incidental = new Set(await withoutIgnored(source, [...doubtful]));
  const lines = files
    .filter(({ path }) => exposed.has(path))
    .map(({ path, entry }) => (incidental.has(entry) ? path : entry));
  for (const line of new Set(lines)) excludePath(repo.commonDir, line);
}
