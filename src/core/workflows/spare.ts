import { basename, join } from "node:path";
import { checkoutStatus, dropCheckout, prepareCheckout, type CheckoutStatus } from "../checkout";
import { approvedCommands, readConfig } from "../config";
import { withoutOtherCheckouts } from "../git";
import { createScratchCheckout, deleteScratchCheckout } from "../integration";
import { defaultBranch } from "../model";
import {
  dropPackages,
  listPackages,
  installsIn,
  readProject,
  readyLatestPackages,
  readyPackages,
  type KeptPackages,
} from "../packages";
import type { Repository } from "../repository";
import { keyOfPath, releaseResources, variablesFor } from "../run";
import { provisionFiles, runSetupCommands } from "../setup";
import type { Controls } from "../shared";
import { commandEnvironment, uniqueKey } from "../system";

/** All that is made ahead for the next worktree: a checkout, and packages. */
export interface SpareStatus extends CheckoutStatus {
  packages: KeptPackages[];
}

export function status(repo: Repository): SpareStatus {
  return { ...checkoutStatus(repo), packages: listPackages(repo) };
}

/** Returns once a spare of the usual base is ready, with the packages that setup would install. */
export async function prepare(repo: Repository, controls: Controls = {}): Promise<SpareStatus> {
  const { path, commit } = await prepareCheckout(repo, controls);
  const installs = installsIn(approvedCommands(repo, "setup") ?? []);
  const top = join(path ?? "", "files");
  const environment = commandEnvironment({
    ...withoutOtherCheckouts(top),
    ...readConfig(repo).env,
  });
  const missing: string[] = [];
  for (const install of installs) {
    const job = { top, install, environment, project: readProject(top, install) };
    if ((await readyPackages(repo, job, controls)) === "missing") missing.push(install.line);
  }
  if (commit && missing.length > 0) {
    await installOnce(repo, commit, missing, controls);
    await readyLatestPackages(repo, controls);
    await prepareCheckout(repo, controls);
  }
  return status(repo);
}

export async function drop(repo: Repository, controls: Controls = {}): Promise<SpareStatus> {
  await dropCheckout(repo, controls);
  await dropPackages(repo, controls);
  return status(repo);
}

/** An install needs a real checkout, and writes into it. So it gets one that is thrown away. */
async function installOnce(
  repo: Repository,
  commit: string,
  commands: string[],
  controls: Controls,
): Promise<void> {
  const [id, target] = [uniqueKey(), (await defaultBranch(repo)) ?? ""];
  let path: string | undefined;
  try {
    path = await createScratchCheckout(repo, { id, commit, target }, controls);
    const checkout = { path, gitDir: null };
    await provisionFiles(repo, checkout, {}, controls);
    const owner = { key: keyOfPath(path), name: basename(path), path, branch: null, taskId: null };
    const env = await variablesFor(repo, owner);
    await runSetupCommands(repo, checkout, { commands, env, byHand: true }, controls);
  } finally {
    if (path) await releaseResources(repo, { key: keyOfPath(path) });
    await deleteScratchCheckout(repo, id);
  }
}
