import { join } from "node:path";
import type { Repository } from "../repository";
import { cancelled, failed, t, toWtaskError, type Controls } from "../shared";
import { samePath } from "../system";
import { copyIncluded, keepIgnored } from "./copy-included";
import { findIncluded, type IncludeRules } from "./included";
import { recordInstall } from "./install-times";
import { linkPaths } from "./links";
import { fingerprint, rememberMade } from "./made-by-us";
import { initSubmodules } from "./submodules";

export interface FreshCheckout {
  path: string;
  /** Where to remember what we made; null for a checkout that is thrown away. */
  gitDir: string | null;
}

/**
 * Gives a checkout what git does not: submodules, links and ignored files. What is there stays, so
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
    const copying = { top: checkout.path, attempt, signal: controls.signal };
    const copies = await recordInstall(
      files.some((it) => it.disposable) ? checkout.gitDir : null,
      () => copyIncluded(repo, source, files, copying),
      "copy",
    );
    for (const { path, disposable } of copies) if (!disposable) remember(path);
    provided += copies.length;
    await keepIgnored(repo, source, checkout.path, copies);
  };

  // Git clones a submodule only into an empty folder.
  if (rules.config.submodules)
    await attempt(initSubmodules(repo, mainPath, checkout.path, controls));
  await attempt(
    linkPaths(repo, mainPath, checkout.path, rules.config).then((linked) => {
      linked.forEach(remember);
      provided += linked.length;
    }),
  );
  await attempt(copyAll());
  if (checkout.gitDir) rememberMade(checkout.gitDir, made);

  if (controls.signal?.aborted) throw cancelled();
  if (faults.length === 0) return provided;
  const message = t("Setup could not provide all files: {0}", toWtaskError(faults[0]).message);
  throw failed("setup_failed", message, { details: { step: "files" }, cause: faults[0] });
}
